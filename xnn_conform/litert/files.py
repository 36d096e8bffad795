"""Running a ready-made TFLite file in LiteRT. This is done in a worker's child, which may not survive it."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core import Array, Status
from ..graph import CacheKind
from ..runtime import Outcome, StepOutcome
from .callers import Compiled, Interpreted
from .runtime import DEFAULT_FLAGS, compiled_settings

Inputs = Mapping[str, Array]
#: Is told each call and step before it is made.
Progress = Callable[[str, int | None], None]


@dataclass(frozen=True)
class Loading:
    """How a file is loaded."""

    with_xnnpack: bool = True
    threads: int = 1
    flags: frozenset[str] = frozenset()
    cache: CacheKind | None = None
    #: Whether to use `CompiledModel` even if nothing else needs it.
    is_compiled: bool = False

    @property
    def settings(self) -> tuple[int, int] | None:
        """For `CompiledModel`, the delegate's flags and how often to load with one cache file."""
        chosen = compiled_settings(self.flags, self.cache) or ((DEFAULT_FLAGS, 0) if self.is_compiled else None)
        return chosen if self.with_xnnpack else None


def run_cut(content: bytes, loading: Loading, steps: Sequence[Inputs], note: Progress) -> Outcome:
    """Runs a file whose tensors have names of their own, on one interpreter."""
    with tempfile.TemporaryDirectory() as folder:

        def load() -> Callable[[Inputs], Inputs]:
            litert: Interpreted | Compiled
            if loading.settings:
                flags, loads = loading.settings
                for _ in range(max(loads, 1)):
                    litert = Compiled(content, loading.threads, flags, str(Path(folder, "cache")) if loads else "")
            else:
                litert = Interpreted(content, loading.with_xnnpack, loading.threads)

            def invoke(inputs: Inputs) -> Inputs:
                litert.resize({name: array.shape for name, array in inputs.items()})
                return litert.invoke(inputs)

            return invoke

        return _outcome(load, steps, note)


@dataclass(frozen=True)
class EntryPoint:
    """A way into a file. Its tensors go by our names, for each of which there is the index or the signature's name."""

    #: Empty for the first subgraph, whose tensors are known by their indices.
    signature: str
    inputs: Mapping[str, int | str]
    outputs: Mapping[str, int | str]


def run_whole(content: bytes, entry: EntryPoint, loading: Loading, steps: Sequence[Inputs], note: Progress) -> Outcome:
    """Runs a user's file as it is, with the delegate's default settings or without the delegate."""

    def load() -> Callable[[Inputs], Inputs]:
        caller = Interpreted(content, loading.with_xnnpack, loading.threads)

        def invoke(inputs: Inputs) -> Inputs:
            if entry.signature:
                runner = caller.litert.get_signature_runner(entry.signature)
                outputs = runner(**{str(entry.inputs[name]): array for name, array in inputs.items()})
                return {name: outputs[alias] for name, alias in entry.outputs.items()}
            caller.inputs, caller.outputs = dict(entry.inputs), dict(entry.outputs)
            caller.resize({name: array.shape for name, array in inputs.items()})
            return caller.invoke(inputs)

        return invoke

    return _outcome(load, steps, note)


def _outcome(load: Callable[[], Callable[[Inputs], Inputs]], steps: Sequence[Inputs], note: Progress) -> Outcome:
    """Loads a file and takes the steps, as far as LiteRT goes."""
    outcome, invoke = Outcome(), None
    try:
        invoke = load()
        for step, inputs in enumerate(steps):
            note("invoke", step)
            outcome.steps.append(StepOutcome(dict(invoke(inputs))))
    except (RuntimeError, ValueError) as error:
        message = " ".join(str(error).split())
        if invoke is None:
            return Outcome(Status.invalid_parameter, message)
        outcome.steps.append(StepOutcome(None, Status.invalid_parameter, message))
    note("close", None)
    return outcome
