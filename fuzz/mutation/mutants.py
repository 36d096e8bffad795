"""Mechanical edits of one line of C or Python, each a mistake that someone could have made."""

import io
import re
import tokenize
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

_Replacement = str | Callable[[re.Match[str]], str]


@dataclass(frozen=True)
class Mutant:
    file: str
    line: int
    kind: str
    #: The line, without its indentation.
    before: str
    after: str

    def applied_to(self, source: str) -> str:
        lines = source.split("\n")
        lines[self.line - 1] = lines[self.line - 1].replace(self.before, self.after, 1)
        return "\n".join(lines)


class _Rule(NamedTuple):
    kind: str
    pattern: str
    replacement: _Replacement


def _swaps(kind: str, around: str, *pairs: str) -> list[_Rule]:
    """Rules that turn either word of a pair into the other, where `around` matches with it in place of `@`."""
    return [
        _Rule(kind, around.replace("@", re.escape(old)), new)
        for pair in pairs
        for old, new in (pair.split(), pair.split()[::-1])
    ]


_SPACED, _WORD, _NAME_PART = r"(?<= )@(?= )", r"\b@\b", r"(?<![a-zA-Z0-9])@(?![a-zA-Z0-9])(?=\w*\()"
_OPERAND = r"[A-Za-z_](?:[\w.]|->)*(?:\[[^][]*\])*"
_WHOLE = r"(?<![\w.>])"

_COMMON_RULES = [
    *_swaps("bound", _SPACED, "< <=", "> >="),
    *_swaps("operator", _SPACED, "+ -", "+= -=", "== !=", "<< >>", "& |"),
    *_swaps("operator", _NAME_PART, "min max", "add sub"),
    _Rule("operator", r"(?<= )\*(?= )", "+"),
    _Rule("operand", rf"{_WHOLE}({_OPERAND})( (?:-|//?|%) )({_OPERAND})(?![\w.(\[-])", r"\3\2\1"),
    _Rule("operand", rf"(?<=\w\()({_OPERAND}), ({_OPERAND})(?=[,)])", r"\2, \1"),
    _Rule("constant", r"(?<![\w.])(?<![eEp][+-])\d+(?![\w.])", lambda match: str(int(match[0]) + 1)),
    _Rule("constant", r"(?<![\w.])[1-9]\d*(?![\w.])", lambda match: str(int(match[0]) - 1)),
    _Rule("constant", r"(?<![\w.])\d+\.\d+", lambda match: f"{float(match[0]) * 1.1 or 1:#.6g}"),
]
_C_RULES = [
    *_COMMON_RULES,
    *_swaps("operator", _SPACED, "&& ||"),
    *_swaps("constant", _WORD, "true false"),
    _Rule("operator", r"(?<= )/(?= )", "*"),
    _Rule("operator", r"(?<= )%(?= )", "/"),
    _Rule("bound", r"(?<=; )(\w+ < [^;]+)(?=;)", r"\1 - 1"),
    _Rule("constant", r"\b0x[0-9A-Fa-f]+(?=u?\b)(?!\.)", lambda match: hex(int(match[0], 16) ^ 1)),
    _Rule("rounding", r"\bdivide_up\(([^,()]+), ([^,()]+)\)", r"((\1) / (\2))"),
    _Rule("rounding", r"\bround_up\(([^,()]+), ([^,()]+)\)", r"((\1) / (\2) * (\2))"),
    _Rule("rounding", r"\bvf32_round(?=\()", "vf32_floor"),
    _Rule("rounding", r"\bvi32_from_f32\((?!vf32 )((?:[^()]|\([^()]*\))*)\)", r"vi32_from_f32(vf32_floor(\1))"),
    _Rule("rounding", r"\b_MM_FROUND_TO_NEAREST_INT\b", "_MM_FROUND_TO_ZERO"),
    _Rule("store", rf"^(?:\w+\(.*\)|\*?{_OPERAND} [-+*|]?= .*);$", ";"),
    _Rule("tail", r"(?<=FOR_EACH_VECTOR\()(\w+, \w+, )([^,()]+)", r"\1(\2) / LANES * LANES"),
    _Rule("tail", r"(?<=\w, )count(?=\))", "LANES"),
]
_PYTHON_RULES = [
    *_COMMON_RULES,
    *_swaps("operator", _SPACED, "and or"),
    *_swaps("operator", _NAME_PART, "all any"),
    *_swaps("constant", _WORD, "True False"),
    _Rule("operator", r"(?<= )//?(?= )", "*"),
    _Rule("operator", r"(?<= )%(?= )", "//"),
    _Rule("operator", r"\bnot ", ""),
    _Rule("rounding", r"\bdivide_up\(([^,()]+), ([^,()]+)\)", r"((\1) // (\2))"),
    _Rule("rounding", r"\bround_up\(([^,()]+), ([^,()]+)\)", r"((\1) // (\2) * (\2))"),
    _Rule("store", r"^(?:\w+\.[\w.]+\(.*\)|\w+[.[][^=(]* [-+*|]?= .*[^,([{])$", "pass"),
]

#: Lines that compute nothing.
_DECLARATIVE = re.compile(r"#|@|(?:assert|def|class|import|from|raise|_Static_assert)\b")


def mutants_of(file: str, source: str) -> Iterator[Mutant]:
    """Every edit that a rule can make outside comments and strings. Not all of them compile."""
    rules, masked = (_PYTHON_RULES, _mask_python(source)) if file.endswith(".py") else (_C_RULES, _mask_c(source))
    for number, (line, code) in enumerate(zip(source.split("\n"), masked.split("\n"), strict=True), start=1):
        before, code = line.strip(), code.strip()
        if _DECLARATIVE.match(code):
            continue
        edits = {}
        for kind, pattern, replacement in rules:
            for match in re.finditer(pattern, code):
                text = replacement(match) if callable(replacement) else match.expand(replacement)
                if "\0" not in text:
                    edits[before[: match.start()] + text + before[match.end() :]] = kind
        yield from (Mutant(file, number, kind, before, after) for after, kind in edits.items() if after != before)


def _blank(text: str) -> str:
    """As long as `text` and with the same indentation, but nothing that a rule matches."""
    return re.sub(r"\S", "\0", text)


def _mask_c(source: str) -> str:
    return re.sub(r'//.*|"[^"\n]*"', lambda match: _blank(match[0]), source)


def _mask_python(source: str) -> str:
    lines = source.split("\n")
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type in (tokenize.COMMENT, tokenize.STRING):
            for row in range(token.start[0], token.end[0] + 1):
                line = lines[row - 1]
                start = token.start[1] if row == token.start[0] else 0
                end = token.end[1] if row == token.end[0] else len(line)
                lines[row - 1] = line[:start] + _blank(line[start:end]) + line[end:]
    return "\n".join(lines)
