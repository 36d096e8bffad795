"""Writing subgraphs as TFLite files, and running those in LiteRT. This module can be imported without LiteRT."""

from importlib.util import find_spec

from ..graph import Subgraph
from .lowering import model_of


def require_litert() -> None:
    if find_spec("ai_edge_litert") is None:
        raise ModuleNotFoundError("it needs LiteRT: pip install ai-edge-litert", name="ai_edge_litert")


def to_tflite(subgraph: Subgraph) -> bytes:
    """Writes a subgraph as a TFLite model, with its inputs' declared shapes.

    Raises Refusal if the subgraph is invalid, or if TFLite's operators cannot express it.
    """
    require_litert()
    from .writing import file_of

    return file_of(model_of(subgraph, {}))
