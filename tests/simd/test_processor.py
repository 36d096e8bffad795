import platform
from pathlib import Path

import pytest

from xnn_conform.simd import available_isas

AVX2 = {"avx2", "fma", "f16c", "bmi2"}
AVX512 = AVX2 | {"avx512f", "avx512bw", "avx512dq", "avx512vl"}
NEEDS = {"portable": set(), "avx2": AVX2, "avx512": AVX512, "avx512vnni": AVX512 | {"avx512_vnni", "avx512vbmi"}}


@pytest.mark.skipif((platform.system(), platform.machine()) != ("Linux", "x86_64"), reason="reads Linux's x86 flags")
def test_the_instruction_sets_are_those_that_linux_reports():
    flags = set(Path("/proc/cpuinfo").read_text().split())
    assert available_isas() == [name for name, needs in NEEDS.items() if needs <= flags]
