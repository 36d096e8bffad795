"""A Python script that shows a fault with NumPy and LiteRT alone."""

import base64
import inspect
import textwrap
from collections.abc import Sequence

import numpy as np

from ..core import Array
from ..graph import Case
from .callers import Compiled, Interpreted
from .files import Inputs, Loading

_SCRIPT = """\
{comment}
import base64
{imports}
MODEL = base64.b64decode(
{model}
)
STEPS = [
{steps}
]


{classes}

def show(title, load):
    print(title, flush=True)
    try:
        litert = load()
        for inputs in STEPS:
            litert.resize({{name: array.shape for name, array in inputs.items()}})
            for name, array in litert.invoke(inputs).items():
                print("   ", name, array.shape, array.tolist(), flush=True)
    except (RuntimeError, ValueError) as error:
        print("    error:", error, flush=True)


show("Without XNNPACK:", lambda: Interpreted(MODEL, False, {threads}))
{with_xnnpack}
"""
_HEAP_ADVICE = (
    "Damage to the heap, or memory that nothing wrote, may show only with LD_PRELOAD=libc_malloc_debug.so.0 "
    "MALLOC_CHECK_=3 MALLOC_PERTURB_=165 in the environment."
)


def script_for(case: Case, model: bytes, summary: str, *, depends_on_heap: bool) -> str:
    """Gives the script of a case, whose file is `model`."""
    steps = [{value.name: step.inputs[value.name] for value in case.subgraph.inputs} for step in case.steps]
    loading = Loading(threads=case.threads, flags=case.flags, cache=case.weights_cache)
    return script_of(model, loading, steps, summary, depends_on_heap=depends_on_heap)


def script_of(model: bytes, loading: Loading, steps: Sequence[Inputs], summary: str, *, depends_on_heap: bool) -> str:
    """Gives a script that holds the model, and prints its outputs without and with the XNNPACK delegate."""
    imports = ["from collections.abc import Mapping, Sequence", "", "import numpy as np"]
    imports += [
        "from ai_edge_litert.interpreter import Interpreter, OpResolverType",
        "from numpy.typing import NDArray",
    ]
    classes: list[type] = [Interpreted]
    lines = [f'show("With XNNPACK:", lambda: Interpreted(MODEL, True, {loading.threads}))']
    if settings := loading.settings:
        flags, loads = settings
        load = f"Compiled(MODEL, {loading.threads}, {flags:#x}, " + ('f"{folder}/cache")' if loads else '"")')
        lines = [*[f"{load}  # This fills the cache."] * (loads - 1), f'show("With XNNPACK:", lambda: {load})']
        if loads:
            imports.insert(0, "import tempfile")
            lines = ["with tempfile.TemporaryDirectory() as folder:", *(f"    {line}" for line in lines)]
        imports.insert(-2, "from ai_edge_litert import compiled_model")
        classes.append(Compiled)
    arrays = (", ".join(f"{name!r}: {_array(array)}" for name, array in inputs.items()) for inputs in steps)
    printable = "".join(letter if letter.isprintable() else " " for letter in summary)
    comment = " ".join([printable, *[_HEAP_ADVICE] * depends_on_heap])
    return _SCRIPT.format(
        comment="\n".join(
            ["# pip install ai-edge-litert", "#", *(f"# {line}" for line in textwrap.wrap(comment, 110))]
        ),
        imports="\n".join(imports) + "\n",
        model="\n".join(f'    "{line}"' for line in textwrap.wrap(base64.b64encode(model).decode(), 112)),
        steps="\n".join(f"    {{{step}}}," for step in arrays),
        classes="\n\n".join(map(inspect.getsource, classes)),
        threads=loading.threads,
        with_xnnpack="\n".join(lines),
    )


def _array(array: Array) -> str:
    numbers = (str(number) if np.isfinite(number) else f'float("{number}")' for number in array.ravel())
    return f"np.array([{', '.join(numbers)}], np.{array.dtype}).reshape({array.shape})"
