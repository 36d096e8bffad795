import random

import msgspec
import pytest

from xnn_conform.core import Datatype
from xnn_conform.graph import case_text, infer_shapes, validate
from xnn_conform.scheduling.tasks import GRAPHS, INVALID, Task
from xnn_conform.strategies import Scope
from xnn_conform.strategies.recordings import Group, Recorded, Recording, mutate, splice

VALID_STEPS = Scope(avoid=frozenset({"refused_steps", "large_sizes"}))
TASKS = [Task(target, 0, 30, scope=VALID_STEPS) for target in (GRAPHS, ("convolution_2d", Datatype.qint8))]


def replay(task, recording):
    source = Recorded(recording)
    return task.generate(source), source.recording


def recorded(task):
    return [replay(task, task.recording(index)) for index in range(task.examples)]


def assert_valid(case):
    validate(case.subgraph)
    for step in case.steps:
        infer_shapes(case.subgraph, step.shapes)


@pytest.mark.parametrize("task", [*TASKS, Task(INVALID, 0, 30)], ids=lambda task: task.label)
def test_a_stored_recording_gives_the_same_case_again(task):
    for index, (case, recording) in enumerate(recorded(task)):
        stored = msgspec.json.decode(msgspec.json.encode(recording), type=Recording)
        assert case_text(task.case(index)) == case_text(case) == case_text(replay(task, stored)[0])


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.label)
def test_mutants_are_valid_and_mostly_new(task):
    rng, new = random.Random(0), 0
    for case, recording in recorded(task):
        mutant, _ = replay(task, mutate(recording, rng))
        assert_valid(mutant)
        new += case_text(mutant) != case_text(case)
    assert new >= 0.6 * task.examples


def test_mutated_and_spliced_graphs_keep_most_of_their_operators():
    task, rng = TASKS[0], random.Random(0)
    parents = recorded(task)
    for change in (lambda one: mutate(one, rng), lambda one: splice(one, rng.choice(parents)[1], rng)):
        children = [(case, replay(task, change(recording))[0]) for case, recording in parents]
        for _, child in children:
            assert_valid(child)
        kept = sum(len({*case.ops} & {*child.ops}) for case, child in children)
        assert kept > 0.6 * sum(len(case.ops) for case, _ in children)
        assert any(case.ops != child.ops for case, child in children)


@pytest.mark.parametrize("fraction", [0.0, 0.999])
def test_any_recording_gives_a_valid_case(fraction):
    group = Group([fraction] * 50)
    for _ in range(4):
        group = Group(group.fractions, {label: [group] * 3 for label in ("case", "part", "attempt", "shape", "step")})
    for task in TASKS:
        assert_valid(replay(task, Recording(0, root=group))[0])
