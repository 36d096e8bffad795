"""One operator without a graph, with the lifecycle of XNNPACK's operator API."""

from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum, auto
from functools import partial
from typing import Any

from .backends import Backend
from .core import Array, Refusal, Shape, Status, require
from .graph import Subgraph
from .ops import find_op

#: A datatype's name, or a dict with "datatype" and any of "data" (which makes it static), "scale",
#: "zero_point", "channel_dim", "block_size" and "scale_datatype".
Operand = str | Mapping[str, Any]


class OperatorState(StrEnum):
    invalid = auto()
    needs_setup = auto()
    ready = auto()
    skip = auto()


class Operator:
    """Create, reshape, setup, run.

    `inputs` describes each input in order; a single operand stands for all that are required. The other
    keywords are those of the operator's `Subgraph` method.
    """

    def __init__(
        self,
        op: str,
        inputs: Operand | Sequence[Operand] = "fp32",
        *,
        backend: str = "simd",
        isa: str | None = None,
        threads: int = 1,
        **keywords: Any,
    ) -> None:
        definition = find_op(op)
        if isinstance(inputs, str | Mapping):
            inputs = [inputs] * (len(definition.inputs) - definition.optional_inputs)
        if len(inputs) > len(definition.inputs):
            raise TypeError(f"{op} takes at most {len(definition.inputs)} inputs, not {len(inputs)}")
        subgraph = Subgraph()
        operands = []
        for name, operand in zip(definition.inputs, inputs, strict=False):
            settings = {"datatype": operand} if isinstance(operand, str) else dict(operand)
            define = subgraph.constant if "data" in settings else partial(subgraph.input, shape=())
            operands.append(define(name=name, **settings))
        results = getattr(subgraph, op)(*operands, **keywords)
        for name, value in zip(definition.outputs, results if isinstance(results, tuple) else [results], strict=False):
            subgraph.output(name, value)

        self._inputs = [value.name for value in subgraph.inputs]
        self._outputs = [value.name for value in subgraph.outputs]
        self._runtime = Backend(backend, isa=isa).create(subgraph, threads=threads, flags=["no_operator_fusion"])
        self._state = OperatorState.invalid

    @property
    def state(self) -> OperatorState:
        """`invalid` until a reshape succeeds, then `needs_setup` and `ready`; `skip` if the output is empty."""
        return self._state

    @property
    def kernel(self) -> str | None:
        """The kernels that simd chose at the last reshape, joined by " + "; None if there are none."""
        if self._state in (OperatorState.invalid, OperatorState.skip):
            return None
        return " + ".join(getattr(self._runtime, "kernels", ())) or None

    def reshape(self, *shapes: Iterable[int]) -> Shape | tuple[Shape, ...]:
        """Takes the shape of each input that is not static. Gives the output's, or a tuple if there are several."""
        self._state = OperatorState.invalid
        outputs = tuple(self._runtime.reshape(_named(self._inputs, shapes, "shapes")).values())
        self._state = OperatorState.skip if 0 in outputs[0] else OperatorState.needs_setup
        return outputs[0] if len(outputs) == 1 else outputs

    def setup(self, *buffers: Array) -> None:
        """Binds an array to each input that is not static, and then to each output."""
        self._refuse_in("setup", OperatorState.invalid)
        if self._state is not OperatorState.skip:
            self._state = OperatorState.needs_setup
            self._runtime.setup(_named(self._inputs + self._outputs, buffers, "buffers"))
            self._state = OperatorState.ready

    def run(self) -> None:
        self._refuse_in("run", OperatorState.invalid, OperatorState.needs_setup)
        if self._state is OperatorState.ready:
            self._runtime.invoke()

    def _refuse_in(self, call: str, *states: OperatorState) -> None:
        if self._state in states:
            first = "reshape" if self._state is OperatorState.invalid else "setup"
            raise Refusal(Status.invalid_state, f"{call} needs {first} first: the operator's state is {self._state}")


def _named(names: list[str], given: Sequence[Any], what: str) -> dict[str, Any]:
    require(len(given) == len(names), f"expected {what} for {', '.join(names)}, but got {len(given)}")
    return dict(zip(names, given, strict=True))
