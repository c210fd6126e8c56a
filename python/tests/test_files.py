"""`load`, `save` and their kin exchange files with NumPy."""

import io
import zipfile

import numpy as np
import pytest
import wgarray

MATRIX = np.arange(6).reshape(2, 3)


@pytest.mark.parametrize(
    "array", [MATRIX, np.asfortranarray(MATRIX, "float16"), MATRIX.astype(">f8"), np.array(True)]
)
def test_an_array_goes_both_ways(array, tmp_path):
    np.save(tmp_path / "theirs", array)
    loaded = wgarray.load(tmp_path / "theirs.npy")
    assert isinstance(loaded, wgarray.ndarray)
    wgarray.save(str(tmp_path / "ours"), loaded)
    native = array.astype(array.dtype.newbyteorder("="))
    np.testing.assert_array_equal(np.load(tmp_path / "ours.npy"), native, strict=True)


@pytest.mark.parametrize("write", [wgarray.savez, wgarray.savez_compressed, np.savez])
def test_an_archive_in_a_file_object(write):
    file = io.BytesIO()
    write(file, wgarray.asarray(MATRIX), b=wgarray.asarray([1.5]))
    file.seek(0)
    with wgarray.load(file) as archive:
        assert sorted(archive) == sorted(archive.files) == ["arr_0", "b"] and "c" not in archive
        arrays = dict(archive)
    assert all(isinstance(array, wgarray.ndarray) for array in arrays.values())
    assert (arrays["arr_0"].tolist(), arrays["b"].tolist()) == (MATRIX.tolist(), [1.5])


@pytest.mark.parametrize("read", [wgarray.loadtxt, wgarray.genfromtxt])
def test_a_table_goes_through_text(read, tmp_path):
    wgarray.savetxt(tmp_path / "table.csv", wgarray.asarray(MATRIX / 3), delimiter=",")
    table = read(tmp_path / "table.csv", delimiter=",", usecols=(0, 2))
    np.testing.assert_array_equal(table.get(), MATRIX[:, ::2] / 3, strict=True)


def test_what_the_device_cannot_hold_is_refused(tmp_path):
    path = tmp_path / "words.npy"
    np.save(path, ["a"])
    with pytest.raises(TypeError):
        wgarray.load(path)
    for option in ({"mmap_mode": "r"}, {"allow_pickle": True}):
        with pytest.raises(NotImplementedError, match=next(iter(option))):
            wgarray.load(path, **option)


def test_a_member_that_is_not_an_array_is_refused_by_name(tmp_path):
    with zipfile.ZipFile(tmp_path / "x.npz", "w") as archive:
        archive.writestr("notes.txt", "words")
    with wgarray.load(tmp_path / "x.npz") as arrays, pytest.raises(TypeError, match="notes.txt"):
        arrays["notes.txt"]
