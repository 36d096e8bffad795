import platform
from importlib.metadata import version

import pytest

has_the_known_faults = pytest.mark.skipif(
    version("ai-edge-litert") != "2.4.1" or platform.machine() != "x86_64", reason="its faults are those of one build"
)
