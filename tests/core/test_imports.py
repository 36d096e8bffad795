import ast
import graphlib
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_no_imports_go_in_a_circle():
    """Unlike lint-imports, this counts those within a package, under TYPE_CHECKING and inside functions."""
    paths = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in ROOT.glob("xnn_conform/**/*.py")
    }
    imports = {module: set() for module in paths}
    for module, path in paths.items():
        package = ".".join(path.parent.relative_to(ROOT).parts)
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                source = resolve_name("." * node.level + (node.module or ""), package)
                submodules = (f"{source}.{alias.name}" for alias in node.names)
                imports[module].update(name if name in paths else source for name in submodules)
    assert "xnn_conform.importers.builder" in imports["xnn_conform.importers.onnx.calls"]
    graphlib.TopologicalSorter(imports).prepare()  # Raises CycleError, which lists the circle.
