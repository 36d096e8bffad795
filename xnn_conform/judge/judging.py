"""The ways to ask for a verdict."""

from functools import partial
from typing import Any

from ..graph import Case
from ..runtime import Outcome, Profile, Runtime, RuntimeFactory, execute
from .expectation import Expectation
from .review import Depth, Review
from .verdicts import Judgement


def judge_against(expectation: Expectation, outcome: Outcome, depth: Depth = Depth.EVERYTHING) -> Judgement:
    """Judges an outcome against an expectation, whose intervals are worked out once for all outcomes of its case."""
    return Review(expectation, outcome, depth).judgement()


def judge(case: Case, outcome: Outcome, profile: Profile) -> Judgement:
    return judge_against(Expectation(case, profile), outcome)


def check(case: Case, runtime: RuntimeFactory, *, profile: Profile | None = None, **settings: Any) -> Judgement:
    """Runs a case on a runtime class in this process, and judges it by `profile`, or else by the class's own.

    `settings` go to the class, as `library` does to `XnnpackRuntime`.
    """
    if not isinstance(case, Case):
        raise TypeError(f"check takes a Case(subgraph, steps), not a {type(case).__name__}")
    if not callable(runtime):
        raise TypeError(f"check makes its own runtimes, so it takes a class such as SimdRuntime, not {runtime!r}")
    case.check_steps()
    create = partial(runtime, **settings)  # This unwraps a `runtime` that is a partial itself.
    declared = create.func if isinstance(create.func, type) and issubclass(create.func, Runtime) else Runtime
    return judge(case, execute(case, create), profile or declared._profile_with(create.keywords))
