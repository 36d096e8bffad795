"""How to add each operator to a growing case. Importing a family fills in its rows of `GROWERS`."""

from importlib import import_module

from ...ops.table import FAMILIES

for _family in FAMILIES:
    import_module(f".{_family}", __name__)
