"""Testing a user's own TFLite file in the installed LiteRT. Importing this needs LiteRT."""

from ...importers import Source
from ...importers.tflite.reader import TfliteSource
from .examination import FileExamination

__all__ = ["FileExamination", "has_state"]


def has_state(source: Source) -> bool:
    return isinstance(source, TfliteSource) and source.graph.has_state(source.graph.numbers)
