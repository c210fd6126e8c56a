"""`load`, `save` and their kin exchange files with NumPy."""

import io
import os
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


@pytest.mark.parametrize("read", [wgarray.loadtxt, wgarray.genfromtxt])
def test_a_byte_order_mark_is_skipped(read, tmp_path):
    text, path = "\ufeff1.5,2\r\n3,4\r\n", tmp_path / "table.csv"
    path.write_bytes(text.encode())
    for source in path, str(path), io.BytesIO(text.encode()), io.StringIO(text), text.split():
        assert read(source, float, "#", ",").tolist() == [[1.5, 2], [3, 4]]
    path.write_bytes(text[1:].encode("utf-16"))
    assert read(path, delimiter=",", encoding="utf-16").tolist() == [[1.5, 2], [3, 4]]
    path.write_bytes(text.encode())
    with pytest.raises(ValueError):
        read(path, delimiter=",", encoding="utf-8")


def test_loadtxt_reads_quoted_numbers():
    lines = ['"a, b","1",2', 'c,3,"4"']
    assert wgarray.loadtxt(lines, delimiter=",", usecols=(1, 2)).tolist() == [[1, 2], [3, 4]]
    for comments in "//", ["#", "%"], '"', None:
        assert wgarray.loadtxt(["1 2"], comments=comments).tolist() == [1, 2]


@pytest.mark.parametrize("options", [{}, {"dtype": int}, {"filling_values": 0}])
@pytest.mark.parametrize(
    ("text", "message"),
    [('"1","2"', "quoted"), ('1,2\n3, "4"', "quoted"), ("1;2\n3;4", "no cell"), ("a,", "no cell")],
)
def test_genfromtxt_does_not_take_numbers_for_missing_values(text, message, options):
    with pytest.raises(ValueError, match=message):
        wgarray.genfromtxt(io.StringIO(text), delimiter=",", **options)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ('x,y\n"a",1\n,2', {}),
        ("nan,nan", {}),
        (",NA", {"missing_values": "NA"}),
        ("1,\n3,4\n5,6", {"dtype": int, "max_rows": 2}),
        ("True,false", {"dtype": bool}),
        ('"1",', {"converters": {0: lambda cell: float(cell.strip('"'))}}),
    ],
)
def test_genfromtxt_fills_missing_values_as_numpy_does(text, options):
    ours, theirs = io.StringIO(text), io.StringIO(text)
    table = wgarray.genfromtxt(ours, delimiter=",", **options)
    np.testing.assert_array_equal(table.get(), np.genfromtxt(theirs, delimiter=",", **options))
    assert ours.read() == theirs.read()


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


WRITERS = {
    "a.npy": wgarray.save,
    "a.npz": wgarray.savez,
    "b.npz": wgarray.savez_compressed,
    "a.txt": wgarray.savetxt,
    "a.txt.gz": wgarray.savetxt,
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("length", [100, 100_000])
def test_a_full_disk_leaves_the_old_file(name, length, tmp_path):
    resource = pytest.importorskip("resource")
    path, limits = tmp_path / name, resource.getrlimit(resource.RLIMIT_FSIZE)
    WRITERS[name](path, np.arange(3.0))
    old, new = path.read_bytes(), np.random.default_rng(0).random(length)
    # Python ignores the signal for a file that grows past this limit, so the write fails instead.
    resource.setrlimit(resource.RLIMIT_FSIZE, (500, limits[1]))
    try:
        with pytest.raises(OSError):
            WRITERS[name](path, new)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == old


def test_a_save_treats_its_target_as_numpy_does(tmp_path):
    wgarray.savetxt(tmp_path / "table.gz", MATRIX)
    np.testing.assert_array_equal(np.loadtxt(tmp_path / "table.gz"), MATRIX)
    wgarray.savez(tmp_path / "model.v1", MATRIX)
    assert (tmp_path / "model.v1.npz").exists()
    with open(tmp_path / "both", "w+b") as file:
        wgarray.save(file, MATRIX)
        wgarray.save(file, MATRIX.T)
        file.seek(0)
        assert [np.load(file).shape for _ in range(2)] == [(2, 3), (3, 2)]
    wgarray.savetxt(os.devnull, MATRIX)
    with pytest.raises(FileNotFoundError, match="missing"):
        wgarray.save(tmp_path / "missing" / "a", MATRIX)
