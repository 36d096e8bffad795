import numpy as np
import pytest

from xnn_conform import FileError
from xnn_conform.importers.arrays import read_arrays

X = np.arange(24, dtype=np.float32).reshape(4, 6)


def damaged_copies(whole):
    for place in range(len(whole)):
        yield whole[:place]
        for mask in (0x01, 0xFF):
            yield whole[:place] + bytes([whole[place] ^ mask]) + whole[place + 1 :]


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_a_damaged_npz_is_refused_in_one_line_or_reads_the_same(tmp_path, save):
    save(path := tmp_path / "x.npz", x=X)
    for content in damaged_copies(path.read_bytes()):
        path.write_bytes(content)
        try:
            arrays = read_arrays([str(path)], ["x"])
        except FileError as error:
            assert "damaged" in str(error) and "\n" not in str(error)
        else:  # Such as a changed date.
            np.testing.assert_array_equal(arrays["x"], X, strict=True)


def test_a_damaged_npy_is_refused_or_keeps_its_size(tmp_path):
    """The format has no checksum, so a changed element cannot be noticed."""
    np.save(path := tmp_path / "x.npy", X)
    for content in damaged_copies(path.read_bytes()):
        path.write_bytes(content)
        try:
            assert read_arrays([str(path)], ["x"])["x"].nbytes == X.nbytes
        except FileError as error:
            assert "damaged" in str(error)


def test_an_array_given_twice_is_refused(tmp_path):
    np.save(path := tmp_path / "x.npy", X)
    with pytest.raises(FileError, match="'x' is given twice"):
        read_arrays([str(path), f"x={path}"], ["x"])
