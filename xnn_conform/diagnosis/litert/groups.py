"""Running groups of a TFLite file's operators, of which the delegate may fuse some."""

from collections.abc import Callable, Collection, Mapping

from ...importers.tflite.cutting import OperatorGraph
from ...judge import Fault, Judgement
from ...litert.names import CONVOLUTIONS, POOLINGS
from ..distances import distance
from ..groups import TOO_DEEP, Group, GroupSearch, is_stray
from ..records import Diagnosis, Place, Stage
from ..wiring import Wiring
from .cuts import CutRun, CutTester, Tensors

_LAYERS = (*CONVOLUTIONS, *POOLINGS, "BATCH_MATMUL", "FULLY_CONNECTED", "RESIZE_BILINEAR", "TRANSPOSE_CONV")


class OperatorWiring(Wiring):
    def __init__(self, graph: OperatorGraph) -> None:
        self._graph = graph

    def sources(self, index: int) -> list[int]:
        writers = (self._graph.writers[one] for one in self._graph.operands[index] if one in self._graph.writers)
        return [number for number in dict.fromkeys(writers) if number not in self._graph.companions]

    def is_layer(self, index: int) -> bool:
        return self._graph.names[index] in _LAYERS

    def weights(self, index: int) -> int:
        return self._graph.elements(self._graph.constants.intersection(self._graph.operands[index]))

    def results(self, index: int) -> int:
        return self._graph.elements(self._graph.results[index])

    def parts(self, indices: Collection[int]) -> list[list[int]]:
        """Any operators make a file, and LiteRT divides that."""
        return [sorted(indices)] if indices else []


class OperatorTrial(GroupSearch[CutRun]):
    """`judged` has the tensors that have been judged, and `reference` those of LiteRT without its delegate."""

    def __init__(
        self,
        cuts: CutTester,
        graph: OperatorGraph,
        places: Mapping[int, Place],
        judged: Tensors,
        reference: Tensors,
        diagnosis: Diagnosis,
        blame: Callable[[Group, Stage, CutRun, Fault], None],
    ) -> None:
        super().__init__(OperatorWiring(graph), diagnosis, Stage.parts, len(judged))
        self._cuts, self._graph, self._places, self._on_fault = cuts, graph, places, blame
        self._judged, self._reference, self._delegated = judged, reference, {one.row for one in diagnosis.places}

    def _place(self, index: int) -> Place:
        return self._places[index]

    def _run(self, group: Group) -> CutRun:
        return self._cuts.run(self._graph.cut(group), self._judged)

    def _differs(self, run: CutRun) -> bool:
        return run.differs_from(self._judged)

    def _strays(self, run: CutRun) -> bool:
        return not run.is_complete or any(
            array.shape != (own := judged[name]).shape or is_stray(array, own, distance(own, reference.get(name, own)))
            for outputs, judged, reference in zip(run.outputs, self._judged, self._reference, strict=True)
            for name, array in outputs.items()
        )

    def _judge(self, run: CutRun) -> Judgement:
        """LiteRT's own kernels need not keep XNNPACK's bounds, so a group with any of those can only break down."""
        is_delegated = self._delegated.issuperset(set(run.cut.numbers) - self._graph.companions)
        return self._cuts.verdict(run) if is_delegated or not run.is_complete else TOO_DEEP

    def _blame(self, group: Group, stage: Stage, run: CutRun, fault: Fault) -> None:
        self._on_fault(group, stage, run, fault)
