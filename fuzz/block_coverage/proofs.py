"""Which basic blocks of XNNPACK no caller of the subgraph API can reach, as LLVM's optimizer proves it.

Each block's coverage counter becomes a call to a function of its own. The program is then optimized as a whole, with
only the subgraph API left visible. A call that disappears can never be made.
"""

import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from xnn_conform.xnnpack.unexercised import public_names


class Block(NamedTuple):
    file: str
    function: str
    #: Its place among the function's counters.
    number: int


class Stage(NamedTuple):
    reason: str
    passes: str
    #: What it assumes, besides all that earlier stages do: patterns in the program's text, and their replacements.
    assumptions: tuple[tuple[str, str], ...] = ()


_SIMPLIFY = "function(sroa,early-cse,instcombine,gvn,jump-threading,correlated-propagation,simplifycfg)"
_PROPAGATE = (
    f"globaldce,{_SIMPLIFY},ipsccp,globalopt,cgscc(inline,{_SIMPLIFY},function-attrs),ipsccp,{_SIMPLIFY},globaldce"
)
#: These give null on every instruction set of an x86 processor with AVX2, but with neither VNNI nor AVX-512.
_ABSENT_CONFIGS = (
    "p(f16|f32|qs8_qc8w)_gemm|qp8_\\w+|bf16_f32_gemm|qd8_f16_q[bc]4w_gemm|qdu8_(b?f16|f32)_(qb4w|qc8w)_i?gemm"
    "|f16_(cmul|spmm|conv_hwc2chw_3x3c3s2|dwconv2d_chw|ibilinear_chw)"
)
#: And so these operators cannot be made there. Most have the packed layouts of Arm's KleidiAI.
_ABSENT_OPERATORS = (
    "(pf16|pf32|pqs8|qp8|pack_lh|nc_bf16_f32|qd8_f16_q[bc]4w|qdu8_(b?f16|f32)_(qb4w|qc8w)|nchw_f16|rope_nthc_f16)"
)
_ALLOCATORS = "(?:re)?allocate_(?:zero_)?(?:simd_)?memory|init_hardware_config"
STAGES = (
    Stage("in functions that the subgraph API never calls", "globaldce"),
    Stage("ruled out by the library's own arguments and checks", _PROPAGATE),
    Stage("only after a failed assertion", _PROPAGATE, ((r"call void @__assert_fail\(.*", ""),)),
    Stage(
        "only after a failed allocation or initialization",
        _PROPAGATE,
        (
            (rf"(= call) (.*@xnn_(?:{_ALLOCATORS})\b[^!\n]*\))", r"\1 nonnull \2 noinline"),
            (r"= load i32, .*@xnn_params\b.*", "= add i32 0, 1"),
        ),
    ),
    Stage(
        "for kernels that the processor lacks",
        _PROPAGATE,
        (
            (rf"= call (\S+) .*@xnn_init_(?:{_ABSENT_CONFIGS})_config\b.*", r"= select i1 true, \1 null, \1 null"),
            (rf"\n.* call .*@xnn_(create|reshape|setup)_\w*{_ABSENT_OPERATORS}", r"\n  call void null()\g<0>"),
        ),
    ),
)

#: The instrumentation's tables would keep every function alive, and a build without optimization forbids inlining.
_OBSTACLES = (
    r"(?m)^@llvm\.(compiler\.)?used = .*",
    r"(?m)^@__sancov_gen_\S* = private constant .*",
    r"(?m)^\$.* = comdat .*",
    r", comdat(\(.*?\))?",
    r" (comdat(\(.*?\))?|noinline|optnone)",
)
_FUNCTION = re.compile(r'\ndefine [^@]*@"?([\w$]+)[^\n]* !dbg (!\d+) \{\n(.*?)\n\}', re.DOTALL)
_COUNTING = re.compile(r"  store i8 .*@__sancov_gen_.*?(?:!dbg (!\d+).*)?$", re.MULTILINE)


class Program:
    """A library's code outside the microkernels, from the bitcode files in a folder."""

    def __init__(self, folder: Path) -> None:
        text = _tool("llvm-link", "-S", *sorted(folder.rglob("*.bc")))
        entries = re.findall(r'\n(!\d+) = !DIFile\(filename: "(.*?)", directory: "(.*?)"', text)
        paths = {key: os.path.normpath(Path(directory, name)) for key, name, directory in entries}
        file_of = dict(re.findall(r"\n(!\d+) = distinct !DISubprogram\(.*? file: (!\d+)", text))
        line_of = dict(re.findall(r"\n(!\d+) = (?:distinct )?!DILocation\(line: (\d+)", text))
        #: In the order of their numbers, the blocks, and the lines at which they start.
        self.blocks: list[tuple[Block, int]] = []

        def marked(function: re.Match[str]) -> str:
            pieces = function[3].split("\n\n")
            for number, place in enumerate(_compiled(pieces)):
                if counting := _COUNTING.search(pieces[place]):
                    pieces[place] = pieces[place].replace(counting[0], f"  call void @block.{len(self.blocks)}()")
                    block = Block(paths[file_of[function[2]]], function[1], number)
                    self.blocks.append((block, int(line_of.get(counting[1], 0))))
            return function[0].replace(function[3], "\n\n".join(pieces))

        for pattern in _OBSTACLES:
            text = re.sub(pattern, "", text)
        text = _FUNCTION.sub(marked, text)
        for number in range(len(self.blocks)):
            text += f"declare void @block.{number}() inaccessiblememonly nounwind willreturn\n"
        self._text = _tool("opt", "-S", "-strip-debug", text=text)

    def unreachable(self) -> dict[Block, str]:
        """Each with the reason of the first stage that removes it."""
        text, reasons = self._text, dict[Block, str]()
        entries = (name for name in public_names(text.encode()) if name != "xnn_fingerprint_id_to_string_u32")
        visible = f"-internalize-public-api-list={','.join(entries)}"
        for stage in STAGES:
            for pattern, replacement in stage.assumptions:
                text = re.sub(pattern, replacement, text)
            optimized = _tool(
                "opt", "-S", visible, "-inline-threshold=600", f"-passes=internalize,{stage.passes}", text=text
            )
            left = set(map(int, re.findall(r"call void @block\.(\d+)", optimized)))
            # A function in a header has a copy in each file, so a block is out of reach only if all its copies are.
            alive = {self.blocks[number][0] for number in left}
            reasons = {block: stage.reason for block, _ in self.blocks if block not in alive} | reasons
        return reasons


def _compiled(blocks: list[str]) -> list[int]:
    """The places of those blocks of a function that have a counter, and that a chain of jumps leads to.

    The others get no machine code, so a run does not count them.
    """
    places = {block.partition(":")[0]: place for place, block in enumerate(blocks) if place}
    found, waiting = {0}, [0]
    while waiting:
        targets = {places[label] for label in re.findall(r"label %([\w.]+)", blocks[waiting.pop()])} - found
        found |= targets
        waiting += targets
    return sorted(place for place in found if "@__sancov_gen_" in blocks[place])


def _tool(*command: str | Path, text: str = "") -> str:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout
