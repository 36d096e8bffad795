"""Every case that the generator, shrinking or an experiment makes can be saved, and is loaded as the same case."""

import dataclasses
import random
from pathlib import Path

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.core import FLOATS
from xnn_conform.graph import case_text, example_case
from xnn_conform.graph.case_reader import parse_case
from xnn_conform.judge import Fault
from xnn_conform.ops import OPS
from xnn_conform.runtime import FaultKind
from xnn_conform.shrinking import ESSENTIALS, OUTLINE, POLISH, edits
from xnn_conform.shrinking.disguise import stand_ins, with_neutral_names
from xnn_conform.shrinking.numbers import with_ordinary_numbers
from xnn_conform.shrinking.structure import plainer_readers
from xnn_conform.shrinking.tensors import element_count


def contents(thing):
    """All that an object holds, in a form that can be compared. Of a NaN, only that it is one."""
    match thing:
        case np.ndarray():
            return thing.dtype.name, thing.shape, repr(thing.astype(np.float64).tolist())
        case xc.Subgraph():
            assert all(
                thing.values[value.name] is value for node in thing.nodes for value in node.inputs + node.outputs
            )
            values = [dataclasses.replace(value.as_declared(), is_anonymous=False) for value in thing.values.values()]
            for value in values:  # Nothing reads this in a value of another type.
                value.num_nonbatch_dims *= value.datatype == "qdint8"
            nodes = [
                (n.op, [v.name for v in n.inputs], [v.name for v in n.outputs], n.params, n.flags) for n in thing.nodes
            ]
            return contents([list(thing.values), values, nodes])
        case dict():
            return {key: contents(entry) for key, entry in thing.items()}
        case list() | tuple():
            return [contents(entry) for entry in thing]
        case float():
            return repr(float(thing))
    return (
        contents({f.name: getattr(thing, f.name) for f in dataclasses.fields(thing)})
        if dataclasses.is_dataclass(thing)
        else thing
    )


def experiments(case, draw):
    """The edits that triage makes."""
    index, step = draw.randrange(len(case.subgraph.nodes)), draw.randrange(len(case.steps))
    op = OPS[case.subgraph.nodes[index].op]
    yield from (edits.exposed(case), edits.unshared(case), edits.step_alone(case, step), edits.with_varied_inputs(case))
    yield from (
        edits.as_floats(case, draw.choice(FLOATS)),
        edits.with_other_signedness(case),
        with_ordinary_numbers(case),
    )
    yield edits.with_operator(case, index, op.twin or op.name)
    yield edits.with_stand_in(case, index, "negate")
    yield edits.with_nodes(case, range(index + 1))
    yield with_neutral_names(draw.choice(list(stand_ins(case))))


@np.errstate(all="ignore")
def walk(case, draw, length):
    """Yields the case, and then some edits of every kind at each point of a random walk through its candidates."""
    yield case
    case = edits.clone(case)
    for _ in range(length):
        fault = Fault(FaultKind.wrong_result, "", step=draw.choice([None, *range(len(case.steps))]))
        listed = [list(candidates(case, fault)) for candidates in (*OUTLINE, *ESSENTIALS, *POLISH)]
        made = [edit() for some in listed for edit in draw.sample(some, min(len(some), 3))]
        made = [one for one in made if one and one.subgraph.nodes and one.steps]
        yield from made
        yield from filter(None, experiments(case, draw))
        case = draw.choice(made or [case])


def check_walks(cases, seed, length):
    draw, small = random.Random(seed), [case for case in cases if element_count(case) < 400 and case.steps]
    assert len(small) > len(cases) / 3
    for case in [*small, dataclasses.replace(small[0], earlier=(small[1],), attempts=2)]:
        for made in walk(case, draw, length):
            assert contents(parse_case(case_text(made))) == contents(made)


def test_generated_and_edited_cases_come_back_the_same(generated):
    check_walks(generated(10), 0, length=1)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1000])
def test_so_do_many_more_after_more_edits(generated, seed):
    check_walks(generated(40, seed), seed, length=3)


def test_so_does_a_case_whose_last_node_wrote_an_input_output_value():
    g = xc.Subgraph()
    x, state = g.input("x", "fp32", [2]), g.input_output("state", "fp32", [2])
    g.add(g.abs(x), x, out=state)
    case = xc.Case(g, [xc.Step({"x": np.float32([1, 2]), "state": np.float32([3, 4])})])
    (edit,) = plainer_readers(case, Fault(FaultKind.wrong_result, ""))
    made = edit()
    assert list(made.steps[0].inputs) == ["x"]
    assert contents(parse_case(case_text(made))) == contents(made)


def test_so_does_an_int32_layer_in_floats_whose_bound_no_float_holds():
    case = example_case("max_pooling_2d", "int32")
    case.subgraph.nodes[0].params["output_max"] = 2.0**24 + 1
    made = edits.as_floats(case, xc.Datatype.fp32)
    assert contents(parse_case(case_text(made))) == contents(made)


def test_a_stored_case_that_gives_an_array_for_an_output_opens_without_it():
    case = xc.load_case(Path(__file__).with_name("stale_input.json"))
    assert list(case.steps[0].inputs) == ["x0", "x1"]
    assert xc.GoldenRuntime(case.subgraph).run(case.steps[0].inputs)["io1"].shape == (0,)
