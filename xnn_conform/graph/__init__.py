"""Subgraphs, their validation, and cases."""

from .case import RUNTIME_FLAGS, CacheKind, Case, CaseRuntime, FirstCall, Step
from .case_reader import load_case
from .case_writer import case_text, save_case
from .examples import example_case
from .subgraph import Subgraph
from .validation import infer_shapes, live_nodes, validate

__all__ = [
    "RUNTIME_FLAGS",
    "CacheKind",
    "Case",
    "CaseRuntime",
    "FirstCall",
    "Step",
    "Subgraph",
    "case_text",
    "example_case",
    "infer_shapes",
    "live_nodes",
    "load_case",
    "save_case",
    "validate",
]
