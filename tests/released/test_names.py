"""The options, Python names and keys of `results.json` that release c228865 gave must stay, or have an upgrade step."""

import inspect
import json
import pkgutil
import tomllib
from pathlib import Path

import click
import msgspec
import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.cli import main
from xnn_conform.findings import Form
from xnn_conform.gate.settings import _MarkerSettings
from xnn_conform.results import Results, load_results, results_text
from xnn_conform.strategies import FEATURES

ROOT = Path(__file__).parents[2]
NAMES = tomllib.loads(Path(__file__).with_name("c228865-names.toml").read_text())


def listed(table):
    return {key: words.split() for key, words in NAMES[table].items()}


def resolved(name):
    return pkgutil.resolve_name(f"xnn_conform.{name}")


def assert_has_step(*quoted):
    steps = (ROOT / "CHANGELOG.md").read_text().partition("### What you gain")[0]
    assert [words for words in quoted if f"`{words}`" not in steps] == []


def test_every_option_stays_with_its_choices_and_repeats():
    for name, words in listed("options").items():
        options = {one.opts[0]: one for one in main.get_command(click.Context(main), name).params}
        for word in words:
            spelling, _, choices = word.partition("=")
            option = options[spelling.removesuffix("...")]
            assert option.multiple == spelling.endswith("..."), (name, word)
            assert not choices or set(choices.split(",")) <= set(option.type.choices), (name, word)


def test_the_settings_of_the_gate_stay(pytestconfig):
    assert set(NAMES["marker"].split()) <= set(_MarkerSettings.__struct_fields__)
    for option in NAMES["pytest_options"].split():
        pytestconfig.getoption(option)  # Raises ValueError.


def test_every_python_name_stays():
    for name, members in listed("members").items():
        owner = resolved(name)
        assert set(members) <= {*dir(owner), *getattr(owner, "__annotations__", ())}, name
    assert set(NAMES["features"].split()) <= set(FEATURES)


def test_the_attributes_of_instances_stay():
    graph = xc.Subgraph()
    graph.output("y", graph.abs(graph.input("x", "fp32", (1,))))
    case = xc.Case(graph, [xc.Step({"x": np.ones(1, np.float32)})])

    class Idle(xc.GoldenRuntime):
        def on_invoke(self):
            pass

    model = xc.import_model(ROOT / "tests/cases/models/conv_linear.pte")
    for instance, names in [
        (xc, "__version__"),
        (graph, "nodes values"),
        (xc.SimdRuntime(graph), "subgraph flags reallocated"),
        (resolved("runtime.Session")(case), "case"),
        (xc.Refusal("invalid_parameter", "why"), "status message rule node lenient"),
        (xc.check(case, Idle).fault, "kind summary step output element error rule"),
        (model, "subgraph dims origins substitutions attention"),
    ]:
        assert [name for name in names.split() if not hasattr(instance, name)] == [], instance


def takes_the_old_calls(function, words):
    """Whether the old parameters keep their names, places and optionality, and no new one is required."""
    signature = inspect.signature(function)
    present = {name: one for name, one in signature.parameters.items() if name != "self"}
    named = {name: one for name, one in present.items() if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)}
    by_place = [word.rstrip("=") for word in words[: words.index("*") if "*" in words else None]]
    return (
        [name for name, one in named.items() if one.kind is not one.KEYWORD_ONLY][: len(by_place)] == by_place
        and {word.rstrip("=") for word in words} - {"*"} <= named.keys()
        and {name for name, one in named.items() if one.default is one.empty} <= set(words)
    )


def test_every_signature_stays():
    changed = [name for name, words in listed("parameters").items() if not takes_the_old_calls(resolved(name), words)]
    assert changed == ["SimdRuntime"]
    assert_has_step(*changed)


def paths_in(kind, path):
    """Gives the dotted path of every key that a document of this `msgspec.inspect` type can have."""
    for field in getattr(kind, "fields", ()):
        yield f"{path}.{field.encode_name}"
        yield from paths_in(field.type, f"{path}.{field.encode_name}")
    parts = [getattr(kind, name, None) for name in ("item_type", "value_type")]
    for part in filter(None, [*parts, *getattr(kind, "types", ())]):
        yield from paths_in(part, path)


def test_every_key_of_the_results_stays(written):
    document = json.loads(results_text(load_results("first")))
    present = {f".{key}" for key in document}
    present |= {f".{part}.{key}" for part in ("cells", "suites", "findings") for key in document[part][0]}
    for kind, path in [(Results, ""), (Form, ".findings"), (Form, ".findings.variants")]:
        present.update(paths_in(msgspec.inspect.type_info(kind), path))
    old = {f"{path and '.'}{path}.{key}" for path, keys in listed("results").items() for key in keys}
    assert old - present == {".findings.cause", ".findings.variants.suspect"}
    assert_has_step("cause", "suspect")


def test_the_limits_follow_their_environment_variable(monkeypatch):
    graph = xc.Subgraph()
    graph.output("y", graph.abs(graph.input("x", "fp32", (1,))))
    with pytest.raises(xc.Refusal):
        xc.GoldenRuntime(graph).reshape({"x": (2**30,)})
    monkeypatch.setenv("XNN_CONFORM_LIMIT_FACTOR", "4")
    assert xc.GoldenRuntime(graph).reshape({"x": (2**30,)}) == {"y": (2**30,)}
