"""`xnn-conform header`, on headers written for the purpose."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from xnn_conform.cli.header import header
from xnn_conform.xnnpack.api import SIGNATURES
from xnn_conform.xnnpack.unexercised import REASONS

KNOWN = """
#define XNN_FLAG_KEEP_DIMS 0x00000040  // xnn_in_a_comment()
#define XNN_FLAG_TRANSPOSE_B XNN_FLAG_TRANSPOSE_WEIGHTS
enum xnn_binary_operator { xnn_binary_invalid = -1, xnn_binary_add, /* a, b */ xnn_binary_subtract, };
struct xnn_provider { enum xnn_status (*forget)(void* context); };
enum xnn_status xnn_define_copy(xnn_subgraph_t subgraph);
enum xnn_status xnn_deinitialize(void);
enum xnn_status xnn_create_softmax_nc_f32(uint32_t flags);
"""


@pytest.fixture
def invoke(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(header, arguments)


def test_a_header_that_holds_nothing_new_is_clean(invoke):
    Path("xnnpack.h").write_text(KNOWN)
    result = invoke("xnnpack.h")
    assert result.exit_code == 0
    assert "5 exercised, 3 left out on purpose, 0 unexplained" in result.output
    assert REASONS["xnn_deinitialize"] in result.output
    assert "xnn_create_softmax_nc_f32" not in result.output
    assert "xnn_create_softmax_nc_f32" in invoke("--all", "xnnpack.h").output


@pytest.mark.parametrize(
    ("addition", "named"),
    [
        ("enum xnn_status\\\n xnn_define_gather (xnn_subgraph_t subgraph);", "xnn_define_gather"),
        ("enum xnn_status xnn_create_runtime_v5(void);", "xnn_create_runtime_v5"),
        ("enum xnn_datatype { xnn_datatype_fp8 = 21 };", "xnn_datatype_fp8"),
        ("typedef enum { xnn_layout_tiled } xnn_layout;", "xnn_layout_tiled"),
        ("#define XNN_VALUE_FLAG_SPARSE (1 << 3)", "XNN_VALUE_FLAG_SPARSE"),
        ("#define XNN_FLAG_ALIGN_CORNERS 0x10u", "XNN_FLAG_ALIGN_CORNERS  it is 16 here"),
        ("enum xnn_more { xnn_binary_multiply = 2, xnn_binary_maximum };", "xnn_binary_maximum  it is 3 here"),
    ],
)
def test_what_is_new_or_renumbered_is_named(invoke, addition, named):
    Path("xnnpack.h").write_text(KNOWN + addition)
    result = invoke("xnnpack.h")
    assert result.exit_code == 1
    assert named in result.output.partition("for no known reason")[2]
    assert "1 unexplained" in result.output


def test_another_file_is_not_called_clean(invoke):
    Path("other.h").write_text("int main(void);")
    result = invoke("other.h")
    assert (result.exit_code, "other.h declares no" in result.output) == (2, True)


def test_nothing_has_a_reason_and_is_called():
    assert not REASONS.keys() & SIGNATURES.keys()
