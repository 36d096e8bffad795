"""A standalone C program that shows a fault: a case's operations as straight-line code, and one check."""

import math
import re
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..core import Refusal, Shape, Status, Value
from ..graph import Case, infer_shapes, validate
from ..runtime import FaultKind
from ..runtime.execution import plausible_bytes
from ..runtime.guards import poison_byte
from ..runtime.operations import (
    Bind,
    CaseOperation,
    CheckBuffers,
    CloseShared,
    Delete,
    Finalize,
    Make,
    OpenShared,
    ReadProfile,
    Refill,
    Reshape,
    StepOperation,
    operations_of,
)
from ..runtime.outcome import LEAKS
from . import c_text
from .api import EXTRA_BYTES
from .c_sources import joined
from .calls import ApiCall, Dialect
from .lifecycle import Lifecycle

if TYPE_CHECKING:
    from ..judge import Fault

_SHAPE_FAULTS = (FaultKind.wrong_result, FaultKind.wrong_shape, FaultKind.garbage_shape)
_MEMORY_FAULTS = (FaultKind.overrun, FaultKind.crash, FaultKind.heap_corruption)
#: Each file here defines the helper that it is named for.
_PARTS = Path(__file__).with_name("program_parts")
#: What else a program needs if it has one of these words. xnnpack.h declares none of them.
_NEEDS = {
    "alarm": "#include <unistd.h>",
    "setrlimit": "#include <sys/resource.h>",
    "isnan|signbit|NAN|INFINITY": "#include <math.h>",
    "caller_create_cache": '#include "../caller/cache.c"',
    "caller_create_threadpool": '#include "../caller/scheduler.c"',
    "caller_check_fingerprints": '#include "../caller/fingerprints.c"',
    "xnn_define_pack_lh": "enum xnn_status xnn_define_pack_lh(xnn_subgraph_t, uint32_t, uint32_t, uint32_t flags);",
    "pthreadpool_create": "pthreadpool_t pthreadpool_create(size_t threads);\nvoid pthreadpool_destroy(pthreadpool_t);",
    "xnn_create_runtime_with_threadpool": (
        "enum xnn_status xnn_create_runtime_with_threadpool(xnn_subgraph_t, void*, void*, uint32_t, xnn_runtime_t*);"
    ),
    "xnn_update_runtime_with_threadpool": "enum xnn_status xnn_update_runtime_with_threadpool(xnn_runtime_t, void*);",
    "xnn_delete_threadpool": "enum xnn_status xnn_delete_threadpool(void* threadpool);",
    "xnn_clear_fingerprints": "void xnn_clear_fingerprints(void);",
    **{
        name: f"void {name}(void);  // Only its address is taken."
        for name in ("xnn_create_threadpool_v2", "xnn_get_fingerprint_by_idx", "xnn_check_fingerprint")
    },
    **{path.stem: f'#include "{path.name}"' for path in sorted(_PARTS.glob("*.c"))},
}
_SYSTEM_INCLUDE = re.compile(r"^#include <.*\n", re.MULTILINE)
_PROGRAM = """{heading}
// Exits with 0 if the library is right:
//   cc this.c -lXNNPACK {libraries}-lm && ./a.out
#define _DEFAULT_SOURCE
{includes}#include <xnnpack.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

{helpers}

{declarations}

int main(void) {{
#ifdef __GLIBC__
  mallopt(M_PERTURB, 165);  // Memory that was never set, or is freed, holds the same nonsense on each run.
#endif
{body}
  fputs("no fault\\n", stderr);
  return 0;
}}
"""


def c_program(case: Case, fault: "Fault", dialect: Dialect, seen_on: str) -> str:
    """The program exits with 0 on a library that is right, or that refuses the case as beyond it."""
    printer = _Printer(case, fault, dialect)
    body = textwrap.indent("\n".join(printer.statements()), "  ")
    declarations = "\n".join(printer.names.declarations.values())
    words = set(re.findall(r"\w+", re.sub(r'//.*|".*"', "", body + declarations)))
    needs = [text for names, text in _NEEDS.items() if words.intersection(names.split("|"))]
    helpers = joined("\n".join(["#include <string.h>", '#include "fault.c"', *needs, ""]), _PARTS)
    return _PROGRAM.format(
        heading=f"{c_text.comment(fault.summary)}\n//\n{c_text.comment(f'Seen with {seen_on}.')}",
        libraries="-lpthreadpool -pthread " * (case.threads > 1),
        includes="".join(sorted(set(_SYSTEM_INCLUDE.findall(helpers)))),
        helpers=re.sub(r"\n{3,}", "\n\n", _SYSTEM_INCLUDE.sub("", helpers)).strip(),
        declarations=declarations,
        body=body,
    )


class _Printer:
    """Operations that follow one another share a variable, which holds the status of the first that is refused."""

    def __init__(self, case: Case, fault: "Fault", dialect: Dialect) -> None:
        self.case, self.fault = case, fault
        self.fence = fault.incident.fence if fault.incident else None
        self.lifecycle, self.names = Lifecycle(case, dialect, case.threads), c_text.CNames(case, self.fence)
        self.is_guarded = fault.kind in _MEMORY_FAULTS and not self.fence
        self.has_profiling = "xnn_get_runtime_profiling_info" in dialect.functions
        self.shapes, self.most_bytes = _right_shapes(case, fault), hex(plausible_bytes(case))

    def statements(self) -> Iterator[str]:
        if self.fault.kind is FaultKind.hang:
            yield "alarm(10);"
        elif self.fault.kind is FaultKind.runaway_memory:
            yield "setrlimit(RLIMIT_AS, &(struct rlimit){1 << 30, 1 << 30});"
        # What goes wrong only on a later step is often a pointer into a block that has been freed.
        has_history = self.fault.kind is FaultKind.wrong_result and (len(self.case.runtimes) > 1 or self.fault.step)
        yield f"int built = xnn_initialize({'&checking_allocator' if self.is_guarded or has_history else 'NULL'});"
        if self.fault.kind in LEAKS:
            body = textwrap.indent("\n".join(self.operations(operations_of(self.case))), "  ")
            yield f"for (int round = 0; round <= ROUNDS; round++) {{\n{body}\n  check_leaks(round);\n  built = 0;\n}}"
        else:
            yield from self.operations(_up_to(operations_of(self.case), self.fault.step))
        if self.fault.kind is FaultKind.float_state:
            yield 'if (float_mode(0)) FAULT("the floating-point mode is left changed");'

    def operations(self, operations: list[CaseOperation]) -> Iterator[str]:
        for operation in operations:
            status = _status_of(operation)
            if operation.after and operation.call != "close" and status != _status_of(operation.after):
                yield f"\nint {status} = {_status_of(operation.after)};"
            lines = [*self.buffers(operation), *self.calls(operation), *self.checks(operation)]
            if operation.unless:
                lines = [f"if ({_status_of(operation.unless)}) {{", textwrap.indent("\n".join(lines), "  "), "}"]
            yield from lines

    def calls(self, operation: CaseOperation) -> Iterator[str]:
        calls: Iterable[ApiCall] = self.lifecycle.calls_for(operation)
        if isinstance(operation, Make):
            calls = [*calls, *self.lifecycle.makings[operation.runtime].tidying]
        for call in calls:
            yield c_text.call_statement(call, self.names, _status_of(operation))
        if isinstance(operation, OpenShared):
            yield "if (built) return 2;"
        elif isinstance(operation, ReadProfile) and self.is_guarded and self.has_profiling:
            runtime = self.lifecycle.runtimes[operation.runtime].name
            yield f"if (!{_status_of(operation)}) read_profile({runtime});"

    def buffers(self, operation: CaseOperation) -> Iterator[str]:
        if not isinstance(operation, Bind | Refill):
            return
        for value, _ in self.lifecycle.external_ids(operation):
            tensor, array = self.names.tensor(operation.runtime, value), operation.inputs.get(value)
            width, poison = value.datatype.storage.itemsize, f"{poison_byte(value.datatype):#x}"
            size = f"reported_bytes(&{tensor}, {width}, {self.most_bytes})" if array is None else array.nbytes
            shift = width * self.case.least_aligned
            if isinstance(operation, Bind) and self.fence:
                slack = EXTRA_BYTES * (not value.is_output)
                yield f"{tensor}.data = {self.names.fenced(f'{tensor}.bytes = {size}', slack, width + shift, shift)};"
            elif isinstance(operation, Bind):
                # A search for leaks must not count the buffers, so they are kept off the heap.
                function = "new_guarded_buffer" if self.is_guarded or self.fault.kind in LEAKS else "new_buffer"
                yield f"{function}(&{tensor}, {size}, {poison}, {shift});"
            if array is not None:
                function = "copy_read_only" if self.fence and not value.is_output else "memcpy"
                yield f"{function}({tensor}.data, {self.names.input(value, operation.step, array)}, {size});"
            elif isinstance(operation, Refill) or self.fence:
                yield f"memset({tensor}.data, {poison}, {tensor}.bytes);"

    def checks(self, operation: CaseOperation) -> Iterator[str]:
        fault, status = self.fault, _status_of(operation)
        wrong_status = Status.out_of_memory if fault.kind is FaultKind.runaway_memory else fault.status
        is_at_fault = fault.step in (None, operation.step)
        if wrong_status and is_at_fault and isinstance(operation, Finalize | CheckBuffers):
            yield f'if ({status} == xnn_status_{wrong_status}) FAULT("refused with {wrong_status}");'
        if is_at_fault and isinstance(operation, Reshape):
            for value, shape in self.shapes.items():
                dimensions = f"{len(shape)}, {c_text.list_literal('size_t', shape)}"
                yield f"if (!{status}) check_shape(&{self.names.tensor(operation.runtime, value)}, {dimensions});"
        if is_at_fault and isinstance(operation, CheckBuffers):
            yield from (f"if (!{status}) {check}" for check in self.results(operation))

    def results(self, operation: StepOperation) -> Iterator[str]:
        """The checks of a step that has run."""
        fault = self.fault
        if fault.kind is FaultKind.accepts_invalid:
            yield f'FAULT("this invalid {"graph" if fault.step is None else "step"} ran");'
        for value, _ in self.lifecycle.external_ids(operation):
            tensor, name = self.names.tensor(operation.runtime, value), self.names.of(value)
            if self.is_guarded:
                yield f"check_buffer(&{tensor}, {poison_byte(value.datatype):#x});"
            if fault.kind is FaultKind.input_modified and not self.fence and not value.is_output:
                given = self.names.input(value, operation.step, operation.inputs[value])
                yield f'if (memcmp({tensor}.data, {given}, {tensor}.bytes)) FAULT("the input {name} was changed");'
            if fault.element and fault.wrong is not None and value.name == fault.output:
                index, got, expected, low, high = astuple(fault.element)
                position = int(np.ravel_multi_index(index, fault.wrong.shape)) if index else 0
                stored = f"(({c_text.element_type(value.datatype.storage)}*){tensor}.data)[{position}]"
                number = f"from_{value.datatype}({stored})" if value.datatype in ("fp16", "bf16") else stored
                complaint = f'FAULT("element {position} of {name} is %.10g, where {expected:.10g} is right", got);'
                condition = _condition(got, expected, low, high)
                yield f"{{\n  const double got = {number};\n  if (!({condition}))\n    {complaint}\n}}"


def _status_of(operation: CaseOperation) -> str:
    if operation.step is None:
        return "built"
    return f"built{operation.runtime}" if isinstance(operation, Make) else f"step{operation.step}"


def _up_to(operations: list[CaseOperation], last_step: int | None) -> list[CaseOperation]:
    """After that step, what has been made is only deleted."""
    if last_step is None:
        return operations
    end = 1 + max(number for number, operation in enumerate(operations) if operation.step == last_step)
    kept = operations[:end]
    return kept + [one for one in operations[end:] if isinstance(one, Delete | CloseShared) and one.after in kept]


def _right_shapes(case: Case, fault: "Fault") -> dict[Value, Shape]:
    """Of the outputs that the fault is about, in its step."""
    if fault.kind in _SHAPE_FAULTS and fault.step is not None:
        with suppress(Refusal):
            validate(part := case.part_at(fault.step))
            shapes = infer_shapes(part, case.steps[fault.step].shapes)
            return {one: shapes[one] for one in part.outputs if not one.is_input and fault.output in (None, one.name)}
    return {}


def _condition(got: float, expected: float, low: float, high: float) -> str:
    """The condition on `got` that a wrong element breaks."""
    if math.isnan(low):
        return "isnan(got)"
    if low <= got <= high:
        return f"got == 0 && {'' if np.signbit(expected) else '!'}signbit(got)"
    return f"got >= {c_text.real(low, double=True)} && got <= {c_text.real(high, double=True)}"
