"""Which pixel a nearest Resize picks where a position lies on the border between two."""

import numpy as np
import pytest

import xnn_conform as xc
from tests.importers.onnx_files import onnx_runtime, write


@pytest.mark.parametrize("rule", ["asymmetric", "half_pixel", "pytorch_half_pixel", "align_corners"])
@pytest.mark.parametrize("rounding", ["floor", "ceil", "round_prefer_floor", "round_prefer_ceil"])
def test_the_nearest_pixel_is_the_one_that_onnx_runtime_picks(tmp_path, rule, rounding):
    node = f'Resize<coordinate_transformation_mode="{rule}", nearest_mode="{rounding}">'
    nodes = f'y = {node}(x, "", "", sizes) z = {node}(x, "", scales) same = {node}(x, "", slight)'
    text = f"(float[6, 14] x) => (float[a, b] y, float[c, d] z, float[e, f] same) {{ {nodes} }}"
    path = write(tmp_path, text, sizes=[20, 16], scales=[1.6, 1.2], slight=[1.1, 1])
    inputs, model = {"x": np.arange(84, dtype=np.float32).reshape(6, 14)}, xc.import_model(path)
    np.testing.assert_equal(xc.GoldenRuntime(model.subgraph).run(model.prepare(inputs)), onnx_runtime(path, inputs))
