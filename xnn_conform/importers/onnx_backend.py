"""`onnx.backend` for the golden and SIMD runtimes, so that ONNX's own tests can run against them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx.backend.base import Backend, BackendRep, namedtupledict

from ..core import Array
from ..golden import GoldenRuntime
from ..graph import Subgraph
from ..runtime import Runtime
from .model import Model
from .onnx import source_of
from .source import Source

__all__ = ["GoldenBackend", "SimdBackend"]


class _Prepared(BackendRep):
    """Imports at each run, since the tests pass shapes, axes and filters as inputs."""

    def __init__(self, source: Source, backend: type["GoldenBackend"]) -> None:
        self._source, self._backend = source, backend

    def run(self, inputs: Any, **_: Any) -> tuple[Any, ...]:
        if not isinstance(inputs, Mapping):
            names = [port.name for port in self._source.ports]
            given = [inputs] if isinstance(inputs, np.ndarray) else list(inputs)
            if len(given) != len(names):
                raise ValueError(f"the model has {len(names)} inputs, but {len(given)} were given")
            inputs = dict(zip(names, given, strict=True))
        arrays = {name: _as_array(given) for name, given in inputs.items()}
        model = Model(self._source, example=arrays)
        outputs = self._backend.create_runtime(model.subgraph).run(model.prepare(arrays))
        order = self._source.output_names
        return namedtupledict("Outputs", order)(*(outputs[name] for name in order))


class GoldenBackend(Backend):
    """A model that cannot be imported raises ValueError, with the reasons, from `prepare` or `run`."""

    @classmethod
    def create_runtime(cls, subgraph: Subgraph) -> Runtime:
        return GoldenRuntime(subgraph)

    @classmethod
    def prepare(cls, model: onnx.ModelProto, device: str = "CPU", **options: Any) -> BackendRep:
        if not cls.supports_device(device):
            raise ValueError(f"the device must be CPU, not {device}")
        return _Prepared(source_of(model, ignore_dropout=options.get("ignore_dropout", False)), cls)

    @classmethod
    def run_node(
        cls, node: onnx.NodeProto, inputs: Any, device: str = "CPU", outputs_info: Any = None, **options: Any
    ) -> tuple[Any, ...]:
        arrays = dict(zip(filter(None, node.input), map(_as_array, inputs), strict=True))
        declared = [
            onnx.helper.make_tensor_value_info(name, onnx.helper.np_dtype_to_tensor_dtype(array.dtype), array.shape)
            for name, array in arrays.items()
        ]
        results: Sequence[onnx.ValueInfoProto] = [
            onnx.helper.make_empty_tensor_value_info(name) for name in node.output if name
        ]
        version = options.pop("opset_version", 1 if node.domain else onnx.defs.onnx_opset_version())
        graph = onnx.helper.make_graph([node], "node", declared, results)
        model = onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid(node.domain, version)])
        return cls.prepare(model, device, **options).run(arrays)

    @classmethod
    def supports_device(cls, device: str) -> bool:
        return device.partition(":")[0] == "CPU"


class SimdBackend(GoldenBackend):
    @classmethod
    def create_runtime(cls, subgraph: Subgraph) -> Runtime:
        from ..simd import SimdRuntime  # Golden works without the compiled kernels.

        return SimdRuntime(subgraph)


def _as_array(given: Any) -> Array:
    return onnx.numpy_helper.to_array(given) if isinstance(given, onnx.TensorProto) else np.asarray(given)
