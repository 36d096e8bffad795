"""The shape that causes and identities share, and the names that they may hold."""

from signal import Signals
from typing import Any, Self

import msgspec

from ..core import Datatype
from ..core.names import check_names
from ..ops import OPS
from .conditions import CONDITION_NAMES
from .symptoms import Symptom

#: Stands for fp32, fp16 and bf16, where another of them fails as well.
ANY_FLOAT = "any float"
#: Stands for qint8 and quint8, where both fail.
QUANTIZED_CODES = "quantized"


def any_of_family(op: str) -> str:
    """Stands for an operator where others of its family fail as well."""
    return f"any {OPS[op].family}"


class Pattern(Symptom, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """A symptom, and what a case needs in order to show it. Each list is sorted."""

    #: One for each node.
    ops: tuple[str, ...] = ()
    datatypes: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()

    def with_changes(self, **fields: Any) -> Self:
        return msgspec.structs.replace(self, **fields)

    def check_names(self) -> None:
        """Raises ValueError for a name that no finding can have."""
        check_names("operator", self.ops, [*OPS, *set(map(any_of_family, OPS))])
        check_names("datatype", self.datatypes, [*Datatype, ANY_FLOAT, QUANTIZED_CODES])
        check_names("condition", self.conditions, CONDITION_NAMES)
        check_names("signal", filter(None, [self.signal]), Signals.__members__)
