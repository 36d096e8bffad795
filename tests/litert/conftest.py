import pytest

from xnn_conform.scheduling.probing import NOT_IN_TFLITE
from xnn_conform.strategies import Scope

pytest.importorskip("ai_edge_litert")


@pytest.fixture(scope="session")
def scope():
    return Scope(avoid=NOT_IN_TFLITE)
