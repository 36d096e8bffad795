import hypothesis
import pytest


@pytest.fixture(scope="session")
def draw():
    """Gives `count` seeded examples of a strategy, as a campaign would get them."""

    def examples(strategy, count, seed=0):
        cases = []

        @hypothesis.seed(seed)
        @hypothesis.settings(
            max_examples=count,
            phases=[hypothesis.Phase.generate],
            database=None,
            deadline=None,
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(strategy)
        def collect(case):
            cases.append(case)

        collect()
        return cases

    return examples
