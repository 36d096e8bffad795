"""A Python script that shows a fault with NumPy and LiteRT alone."""

import base64
import inspect
import textwrap

import numpy as np

from ..core import Array
from ..graph import Case
from .callers import Compiled, Interpreted
from .runtime import compiled_settings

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
    """Gives a script that holds the model, and prints its outputs without and with the XNNPACK delegate."""
    imports = ["from collections.abc import Mapping, Sequence", "", "import numpy as np"]
    imports += [
        "from ai_edge_litert.interpreter import Interpreter, OpResolverType",
        "from numpy.typing import NDArray",
    ]
    classes: list[type] = [Interpreted]
    lines = [f'show("With XNNPACK:", lambda: Interpreted(MODEL, True, {case.threads}))']
    if settings := compiled_settings(case.flags, case.weights_cache):
        flags, loads = settings
        load = f"Compiled(MODEL, {case.threads}, {flags:#x}, " + ('f"{folder}/cache")' if loads else '"")')
        lines = [*[f"{load}  # This fills the cache."] * (loads - 1), f'show("With XNNPACK:", lambda: {load})']
        if loads:
            imports.insert(0, "import tempfile")
            lines = ["with tempfile.TemporaryDirectory() as folder:", *(f"    {line}" for line in lines)]
        imports.insert(-2, "from ai_edge_litert import compiled_model")
        classes.append(Compiled)
    steps = (
        ", ".join(f"{value.name!r}: {_array(step.inputs[value.name])}" for value in case.subgraph.inputs)
        for step in case.steps
    )
    printable = "".join(letter if letter.isprintable() else " " for letter in summary)
    comment = " ".join([printable, *[_HEAP_ADVICE] * depends_on_heap])
    return _SCRIPT.format(
        comment="\n".join(
            ["# pip install ai-edge-litert", "#", *(f"# {line}" for line in textwrap.wrap(comment, 110))]
        ),
        imports="\n".join(imports) + "\n",
        model="\n".join(f'    "{line}"' for line in textwrap.wrap(base64.b64encode(model).decode(), 112)),
        steps="\n".join(f"    {{{step}}}," for step in steps),
        classes="\n\n".join(map(inspect.getsource, classes)),
        threads=case.threads,
        with_xnnpack="\n".join(lines),
    )


def _array(array: Array) -> str:
    numbers = (str(number) if np.isfinite(number) else f'float("{number}")' for number in array.ravel())
    return f"np.array([{', '.join(numbers)}], np.{array.dtype}).reshape({array.shape})"
