"""Inputs and outputs are read as people save them, wherever that has one meaning."""

from dataclasses import replace

import numpy as np
import pytest

from tests.importers.onnx_files import onnx, write
from xnn_conform import FileError
from xnn_conform.diagnosis.sizes import first_sizes
from xnn_conform.importers import read_signatures
from xnn_conform.importers.arrays import read_arrays
from xnn_conform.importers.fitting import fitting_sizes
from xnn_conform.importers.partition import partition
from xnn_conform.importers.signatures import as_computed, expected_of, input_names, inputs_by_source

X = np.arange(-6, 6, dtype=np.float32).reshape(1, 3, 4)
same = np.testing.assert_array_equal


def absolute(folder, dims):
    return read_signatures(write(folder, f"(float[{dims}] x) => (float[{dims}] y) {{ y = Abs(x) }}"), [])


def pair(folder):
    text = "(float[1,3,4] a, float[1,3,4] b) => (float[1,3,4] y, float[1,3,4] z) { y = Sub(a, b) z = Abs(a) }"
    return read_signatures(write(folder, text), [])


def inputs(sources, *entries):
    return inputs_by_source(sources, read_arrays(list(map(str, entries)), input_names(sources)))[0]


def outputs(sources, given, *entries):
    outputs = expected_of(sources, [given], read_arrays(list(map(str, entries)), sources[0].output_names))[0]
    return as_computed(partition(sources[0], first_sizes(sources[0], {}, given), given), outputs)


def save_tensor(path, array, name=""):
    onnx.save_tensor(onnx.numpy_helper.from_array(array, name), path)


FORMS = {
    "raw.bin": lambda path: X.tofile(path),
    "unnamed.npz": lambda path: np.savez(path, X),
    "no_batch.npy": lambda path: np.save(path, X[0]),
    "flat.npy": lambda path: np.save(path, X.ravel()),
    "two_batch_axes.npy": lambda path: np.save(path, X[None]),
    "tensor.pb": lambda path: save_tensor(path, X),
}


@pytest.mark.parametrize("dims", ["1,3,4", "n,3,4"])
@pytest.mark.parametrize("name", FORMS)
def test_each_form_is_read_as_an_input_and_as_an_output(tmp_path, name, dims):
    FORMS[name](path := tmp_path / name)
    sources = absolute(tmp_path, dims)
    same(inputs(sources, path)["x"], X, strict=True)
    same(outputs(sources, {"x": X}, path)["y"], X, strict=True)


@pytest.mark.parametrize(
    ("dims", "cause"), [("1,3,5", "48 bytes do not fit"), ("n,5", "48 bytes do not fit"), ("n,m", "do not tell")]
)
def test_raw_bytes_need_exactly_one_shape(tmp_path, dims, cause):
    X.tofile(path := tmp_path / "x.raw")
    with pytest.raises(ValueError, match=cause):
        inputs(absolute(tmp_path, dims), path)


def test_axes_in_another_order_are_not_reshaped(tmp_path):
    np.save(path := tmp_path / "x.npy", X[0].T)
    sources = absolute(tmp_path, "1,3,4")
    with pytest.raises(ValueError, match=r"must have the shape \[1, 3, 4\], not \[4, 3\]"):
        inputs(sources, path)
    assert outputs(sources, {"x": X}, path)["y"].shape == (4, 3)


def test_unnamed_arrays_go_by_position_if_there_is_one_order(tmp_path):
    np.savez(path := tmp_path / "both.npz", X, -X)
    (source,) = sources = pair(tmp_path)
    same((given := inputs(sources, path))["b"], -X)
    same(outputs(sources, given, path)["z"], -X)
    with pytest.raises(ValueError, match="opposite orders"):
        inputs([replace(source, input_aliases={"first": "b", "second": "a"})], path)
    with pytest.raises(ValueError, match="give --signature"):
        inputs([source, replace(source, ports=source.ports[::-1])], path)
    with pytest.raises(ValueError, match="2 arrays have no names, but the inputs are x"):
        inputs(absolute(tmp_path, "1,3,4"), path)


@pytest.mark.parametrize("names", [["", "", "", ""], ["a", "b", "y", "z"]])
def test_a_folder_of_test_data_gives_its_inputs_or_its_outputs(tmp_path, names):
    for number, file in enumerate(["input_0", "input_1", "output_0", "output_1"]):
        save_tensor(tmp_path / f"{file}.pb", X + number, names[number])
    given = inputs(sources := pair(tmp_path), tmp_path)
    found = given | outputs(sources, given, tmp_path)
    assert list(found) == ["a", "b", "y", "z"]
    same(list(found.values()), [X + number for number in range(4)])
    for path in tmp_path.glob("output_*"):
        path.unlink()
    with pytest.raises(ValueError, match="no output_0"):
        outputs(sources, given, tmp_path)


def test_a_tensor_reads_no_other_file_and_may_not_be_damaged(tmp_path):
    tensor = onnx.numpy_helper.from_array(X)
    (path := tmp_path / "x.pb").write_bytes(tensor.SerializeToString()[:-3])
    with pytest.raises(FileError, match="damaged"):
        read_arrays([str(path)], ["x"])
    onnx.external_data_helper.set_external_data(tensor, "elements.bin")
    path.write_bytes(tensor.SerializeToString())
    with pytest.raises(FileError, match="in another file"):
        read_arrays([str(path)], ["x"])


def test_floats_for_a_quantized_tensor_are_read_if_they_have_one_meaning(tmp_path):
    from tests.importers.tflite_files import Writer

    writer, path = Writer(), tmp_path / "floats.npy"
    x, y = writer.input([4], np.int8, 0.03, 5), writer.tensor([4], np.int8, 0.1, -7)
    sources = read_signatures(writer.save(tmp_path, writer.op("QUANTIZE", [x], y)), [])
    codes = np.int8([-128, 0, 9, 127])
    for floats in (np.float32(codes), (np.float32(codes) - 5) * np.float32(0.03)):
        np.save(path, floats)
        same(inputs(sources, path)["t0"], codes, strict=True)
    np.save(path, (np.float32(codes) + 7) * np.float32(0.1))
    same(outputs(sources, {"t0": codes}, path)["t1"], codes, strict=True)
    for number, cause in [(0.25, "neither"), (20.5, "neither"), (np.nan, "neither"), (1, "may be its codes or")]:
        np.save(path, np.full(4, number, np.float32))
        with pytest.raises(ValueError, match=cause):
            outputs(sources, {"t0": codes}, path)


def test_open_sizes_grow_until_every_window_fits(tmp_path):
    text = "(float[n,1,t] x) => (float[n,1,f] y) { a = Conv<strides=[50]>(x, w) y = Conv(a, v) }"
    (source,) = read_signatures(write(tmp_path, text, w=np.ones((1, 1, 100)), v=np.ones((1, 1, 5))), [])
    assert fitting_sizes(source, {}) == {"n": 1, "t": 512}  # The second window needs 300 samples.
    assert fitting_sizes(source, {"t": 40}) == {"n": 1, "t": 40}
    assert fitting_sizes(absolute(tmp_path, "n,t")[0], {}) == {"n": 1, "t": 32}
