"""The proofs, on a library of a few lines in which each block has a known reason."""

import shutil
import subprocess

import pytest

from fuzz.block_coverage.proofs import STAGES, Program

SOURCE = """
#include <assert.h>
#include <stdlib.h>
void* xnn_allocate_memory(size_t size) { return malloc(size); }
void* xnn_init_pf32_gemm_config(void);
int xnn_create_unused_nc(void) { return 1; }
static int checked(int channels) {
  if (channels == 0)
    return 2;
  return 0;
}
int xnn_define_thing(int channels, void** out) {
  if (channels < 1)
    return 3;
  if (channels == 7)
    assert(0);
  if (!(*out = xnn_allocate_memory(channels)))
    return 4;
  if (xnn_init_pf32_gemm_config())
    return 5;
  return checked(channels);
}
"""


@pytest.mark.skipif(not all(map(shutil.which, ("clang", "llvm-link", "opt"))), reason="it needs LLVM's tools")
def test_each_block_gets_its_reason_and_one_in_reach_gets_none(tmp_path):
    (tmp_path / "toy.c").write_text(SOURCE)
    counting = "-fsanitize-coverage=bb,no-prune,inline-8bit-counters,pc-table"
    subprocess.run(["clang", "-O0", "-g1", counting, "-emit-llvm", "-c", "toy.c"], cwd=tmp_path, check=True)
    program = Program(tmp_path)
    proofs, lines = program.unreachable(), SOURCE.splitlines()
    reasons = {lines[line - 1].strip(): proofs.get(block) for block, line in program.blocks}
    starts = ("int xnn_create_unused_nc(void) { return 1; }", "return 2;", "assert(0);", "return 4;", "return 5;")
    assert [reasons[start] for start in starts] == [stage.reason for stage in STAGES]
    assert reasons["return 3;"] is None and reasons["return 0;"] is None
