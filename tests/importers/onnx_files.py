"""Writing small ONNX files for tests."""

import numpy as np
import pytest

onnx = pytest.importorskip("onnx")


def write(folder, text, opset=18, **initializers):
    """`text` is a graph in ONNX's own syntax, without its name."""
    model = onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["" : {opset}, "local" : 1]> test {text}')
    for name, array in initializers.items():
        array = np.asarray(array)
        model.graph.initializer.append(
            onnx.numpy_helper.from_array(array.astype(np.float32) if array.dtype == np.float64 else array, name)
        )
    onnx.save(model, folder / "model.onnx")
    return folder / "model.onnx"


def onnx_runtime(path, inputs):
    """Every output by name, with no rewriting of the graph."""
    onnxruntime = pytest.importorskip("onnxruntime")
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(path, options)
    return dict(zip([output.name for output in session.get_outputs()], session.run(None, inputs), strict=True))
