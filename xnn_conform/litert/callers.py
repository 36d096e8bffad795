"""LiteRT's two interfaces, behind the same methods. A finding's script holds the source of the class that it needs.

`Interpreter` is what most programs use. Only `CompiledModel` can be given the delegate's flags or a weight cache.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from ai_edge_litert import compiled_model
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from numpy.typing import NDArray


class Interpreted:
    def __init__(self, model: bytes, with_xnnpack: bool, threads: int) -> None:
        kernels = OpResolverType.AUTO if with_xnnpack else OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
        self.litert = Interpreter(model_content=model, num_threads=threads, experimental_op_resolver_type=kernels)
        self.litert.allocate_tensors()
        self.inputs = {one["name"]: one["index"] for one in self.litert.get_input_details()}
        self.outputs = {one["name"]: one["index"] for one in self.litert.get_output_details()}

    def resize(self, shapes: Mapping[str, Sequence[int]]) -> dict[str, tuple[int, ...]]:
        for name, shape in shapes.items():
            self.litert.resize_tensor_input(self.inputs[name], shape)
        self.litert.allocate_tensors()
        details = {one["index"]: one for one in self.litert.get_output_details()}
        return {name: tuple(details[index]["shape"].tolist()) for name, index in self.outputs.items()}

    def invoke(self, inputs: Mapping[str, NDArray[np.generic]]) -> dict[str, NDArray[np.generic]]:
        for name, array in inputs.items():
            if array.size:
                self.litert.set_tensor(self.inputs[name], np.asarray(array, order="C"))
        self.litert.invoke()
        arrays = {
            one["index"]: self.litert.get_tensor(one["index"])
            if one["shape"].all()
            else np.empty(one["shape"], one["dtype"])
            for one in self.litert.get_output_details()
        }
        return {name: arrays[index] for name, index in self.outputs.items()}


class Compiled:
    def __init__(self, model: bytes, threads: int, flags: int, cache: str) -> None:
        cpu = compiled_model.CpuOptions(num_threads=threads, xnnpack_flags=flags, xnnpack_weight_cache_path=cache)
        self.litert = compiled_model.CompiledModel.from_buffer(model, options=compiled_model.Options(cpu_options=cpu))
        (self.key,) = self.litert.get_signature_list()

    def resize(self, shapes: Mapping[str, Sequence[int]]) -> dict[str, tuple[int, ...]]:
        for name, shape in shapes.items():
            if shape:
                self.litert.resize_input_tensor_by_name(self.key, name, shape, strict=False)
        self.outputs = self.litert.get_output_tensor_details(self.key)
        return {name: tuple(one["shape"]) for name, one in self.outputs.items()}

    def invoke(self, inputs: Mapping[str, NDArray[np.generic]]) -> dict[str, NDArray[np.generic]]:
        given = {name: self.litert.create_input_buffer_by_name(self.key, name) for name in inputs}
        made = {name: self.litert.create_output_buffer_by_name(self.key, name) for name in self.outputs}
        for name, array in inputs.items():
            given[name].write(array)
        self.litert.run_by_name(self.key, given, made)
        return {
            name: made[name].read(int(np.prod(one["shape"])), one["dtype"]).reshape(one["shape"])
            for name, one in self.outputs.items()
        }
