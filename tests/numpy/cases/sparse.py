"""Sparse matrices in compressed rows. A case's name is `sparse/...`."""

import numpy as np

from program import Case, Var, single, uploaded

from .data import COMPLEX, REAL, Cases, Rng, spread, whole

# The lengths of the rows, and the number of columns.
PATTERNS = {
    "even": ([5] * 40, 40),
    "empty rows": ([0, 0, 3, 0, 1, 1, 0, 0, 0, 7, 2, 0], 9),
    "one row": ([11], 30),
    "one column": ([1, 0, 2, 1], 1),
    "one entry": ([0, 1, 0], 3),
    "no entries": ([0, 0, 0], 4),
    "no rows": ([], 4),
    "no columns": ([0, 0, 0], 0),
    "nothing": ([], 0),
}


def with_rows(rng: Rng, lengths, columns: int, dtype: str = "float32", top: int = 9) -> tuple:
    """The arrays and the shape of a matrix whose columns are in no order, and may repeat."""
    indptr = np.cumsum([0, *lengths], dtype="int32")
    indices = rng.integers(0, max(columns, 1), indptr[-1], "int32")
    return whole(rng, indptr[-1], dtype, top), indices, indptr, [len(lengths), columns]


def triplets(rng: Rng, a: tuple) -> tuple:
    data, indices, indptr, shape = a
    order = rng.permutation(len(data))
    rows = np.repeat(np.arange(shape[0], dtype="int32"), np.diff(indptr))
    return data[order], rows[order], indices[order], shape


def patterns(rng: Rng) -> Cases:
    for name, (lengths, columns) in PATTERNS.items():
        a = with_rows(rng, lengths, columns)
        case = Case(f"sparse/{name}/building")
        dense = whole(rng, tuple(a[3]), "float32", 1)
        case.expect(*case.ops("csr_from_triplets", *uploaded(case, triplets(rng, a))))
        case.expect(*case.ops("csr_from_dense", case.input(dense)))
        yield case.expect(*case.ops("csr_transpose", *uploaded(case, a)))

        case = Case(f"sparse/{name}/products")
        given = uploaded(case, a)
        for each in [(), (0,), (1,), (5,)]:
            x = case.input(whole(rng, (columns, *each), "float32"))
            case.expect(case.op("csr_matmul", *given, x))
        yield case

        case = Case(f"sparse/{name}/entries")
        given = uploaded(case, a)
        case.expect(*(case.op("csr_diagonal", *given, k=k) for k in [0, 2, -1, -50]))
        yield case.expect(case.op("csr_to_dense", *given))


def each_dtype(rng: Rng) -> Cases:
    lengths, columns = PATTERNS["empty rows"]
    for dtype in REAL + COMPLEX:
        # The sums of the narrowest integers wrap.
        a = with_rows(rng, lengths, columns, dtype, 100 if dtype.endswith("int8") else 5)
        case = Case(f"sparse/dtypes/{dtype}")
        built = case.ops("csr_from_triplets", *uploaded(case, triplets(rng, a)))
        scaled = case.ops("csr_scale", *built, a[3], 3)
        product = case.op("csr_matmul", *scaled, a[3], case.input(whole(rng, columns, dtype, 3)))
        yield case.expect(*built, product)
    for dtype in ["uint8", "float16", "int64", "complex128"]:
        a, case = with_rows(rng, lengths, columns, dtype), Case(f"sparse/dtypes/{dtype}/the rest")
        given = uploaded(case, a)
        dense = case.op("csr_to_dense", *given)
        case.expect(dense, *case.ops("csr_from_dense", dense), case.op("csr_diagonal", *given))
        yield case.expect(case.op("csr_matmul", *given, case.input(whole(rng, (9, 3), dtype))))
    for own, other in [("int8", "float32"), ("float32", "complex64"), ("int32", "bool")]:
        a, x = with_rows(rng, lengths, columns, own), whole(rng, columns, other)
        yield single(f"sparse/promotion/{own} by {other}", "csr_matmul", *a, x)

    a = with_rows(rng, lengths, columns, "int32")
    for name, factor in [("a float", 0.5), ("zero", 0), ("an array", np.float32([[-2]]))]:
        yield single(f"sparse/scale/by {name}", "csr_scale", *a, factor)
    for dtype in ["uint8", "int64"]:
        pattern = (x.astype(dtype) for x in a[1:3])
        yield single(f"sparse/indices/{dtype}", "csr_from_arrays", a[0], *pattern, a[3])


def long_rows(rng: Rng) -> Cases:
    """Rows that cross the parts of a scan, and results whose error does not grow with them."""
    few = rng.integers(0, 4, 3000).tolist()
    for name, lengths in [
        ("one holds half", [*few, 9000, *few]),
        ("a run of empty ones", [*few, *[0] * 20000, 700, *[0] * 5000]),
    ]:
        a = with_rows(rng, lengths, 500)
        for each in [(), (6,)]:
            x = whole(rng, (500, *each), "float32")
            yield single(f"sparse/long rows/{name}/{x.ndim} axes", "csr_matmul", *a, x)
        yield single(f"sparse/long rows/{name}/triplets", "csr_from_triplets", *triplets(rng, a))
        yield single(f"sparse/long rows/{name}/transpose", "csr_transpose", *a)

    for dtype, ulps in [("float16", 1), ("float32", 64)]:
        data, *pattern = with_rows(rng, [3, 20000, 2, 1, 300], 100)
        data, x = (np.abs(spread(rng, n, dtype)) for n in (len(data), 100))
        yield single(f"sparse/accuracy/{dtype}", "csr_matmul", data, *pattern, x, ulps=ulps)


def views_and_fusion(rng: Rng) -> Cases:
    a = with_rows(rng, *PATTERNS["empty rows"])
    views = {
        "transposed": ((4, 9), "matrix_transpose"),
        "reversed and strided": ((18, 4), "getitem", (slice(None, None, -2), slice(1, None))),
        "broadcast": ((4,), "broadcast_to", (9, 4)),
    }
    for name, (shape, op, *args) in views.items():
        case = Case(f"sparse/views/{name}")
        x = case.op(op, case.input(whole(rng, shape, "float32", 2)), *args)
        case.expect(case.op("csr_matmul", *uploaded(case, a), x))
        yield case.expect(*case.ops("csr_from_dense", x))

    case = Case("sparse/views/of the arrays")
    given = [case.op("flip", case.input(x[::-1])) for x in a[:3]]
    yield case.expect(case.op("csr_matmul", *given, a[3], case.input(whole(rng, 9, "float32"))))

    case = Case("sparse/views/one value at one place")
    given = [case.op("broadcast_to", case.input(x, "int32"), (1000,)) for x in (7, 2, 1)]
    yield case.expect(*case.ops("csr_from_triplets", *given, [4, 3]))

    # Each call checks the arrays and marks the ends of the rows, ahead of its one scan.
    for each, launches in [((), 4), ((8,), 5)]:
        x = whole(rng, (9, *each), "float32")
        case = single(f"sparse/launches/{x.ndim} axes", "csr_matmul", *a, x)
        case.max_dispatches = launches
        yield case


def special_values(rng: Rng) -> Cases:
    """A NaN or an infinity reaches only the rows that have an entry for it."""
    data = np.float32([np.nan, 1, 2, np.inf, 1, 0, 3, -np.inf, np.inf, 4])
    indices, indptr = (
        np.int32([0, 1, 1, 0, 1, 2, 0, 0, 1, 3]),
        np.int32([0, 2, 3, 5, 5, 6, 7, 9, 10]),
    )
    a = data, indices, indptr, [8, 4]
    yield single("sparse/special/product", "csr_matmul", *a, np.float32([1, 2, np.inf, 3]))
    yield single("sparse/special/diagonal", "csr_diagonal", *a, k=-1)
    yield single("sparse/special/to_dense", "csr_to_dense", *a)
    yield single("sparse/special/triplets", "csr_from_triplets", *triplets(rng, a))
    dense = np.float32([[-0.0, np.nan], [np.inf, 0]])
    yield single("sparse/special/from_dense", "csr_from_dense", dense)


def huge_shapes(rng: Rng) -> Cases:
    """The rows times the columns pass 2^32."""
    side = 70_000
    # The flat positions of the first two places are 2^32 apart.
    rows, columns = np.int32([[0, 2**32 // side, side - 1, 0], [0, 2**32 % side, side - 1, 0]])
    case, shape = Case("sparse/huge/square"), [side, side]
    values = whole(rng, 4, "float32")
    a = case.ops("csr_from_triplets", *uploaded(case, (values, rows, columns)), shape)
    x = case.op("arange", 0, side, 1, dtype="float32")
    product = case.op("csr_matmul", *case.ops("csr_transpose", *a, shape), shape, x)
    yield case.expect(*a[:2], product, case.op("csr_diagonal", *a, shape))

    rows, columns = np.int32([[2, 0, 2, 2], [2**31 - 2, 5, 0, 2**31 - 2]])
    yield single("sparse/huge/wide", "csr_from_triplets", values, rows, columns, [3, 2**31 - 1])


def refusals(rng: Rng) -> Cases:
    def refused(name: str, op: str, *args, naming: str) -> Case:
        case = Case(f"sparse/refusals/{op}/{name}")
        return case.refuse(f"csr_{op}", *uploaded(case, args), naming=f"csr_{op} {naming}")

    data, x = whole(rng, 4, "float32"), whole(rng, 5, "float32")
    good, indptr, shape = np.int32([0, 2, 1, 2]), np.int32([0, 1, 1, 4]), [3, 5]
    for name, rows, columns, naming in [
        ("row", np.int32([0, 3, 1, 1]), good, "index 3 axis 0"),
        ("negative column", good, np.int32([0, -1, 1, 1]), "index -1 axis 1"),
        ("wide column", good, np.int64([0, 2**32, 1, 1]), "int32 axis 1"),
        ("lengths", good[:3], good, "rows 4"),
        ("floats", good, data, "columns integers float32"),
    ]:
        yield refused(name, "from_triplets", data, rows, columns, shape, naming=naming)
    yield refused("empty shape", "from_triplets", data, good, good, [3, 0], naming="range empty")
    yield refused("three axes", "from_triplets", data, good, good, [3, 5, 1], naming="matrix")
    yield refused("too tall", "from_triplets", data, good, good, [2**30, 5], naming="rows limit")
    yield refused("a vector", "from_dense", x, naming="matrix")
    yield refused("flags", "from_dense", np.eye(2, dtype=bool), naming="bool")

    for name, a, naming in [
        ("column", (data, np.int32([0, 5, 1, 1]), indptr), "index 5 axis 1"),
        ("negative column", (data, np.int32([0, -2, 1, 1]), indptr), "index -2 axis 1"),
        ("order", (data, good, np.int32([0, 2**30, -7, 4])), "indptr order 2"),
        ("start", (data, good, np.int32([1, 1, 1, 4])), "indptr start 0"),
        ("end", (data, good, np.int32([0, 1, 1, 3])), "indptr end 4"),
        ("no entries", (data[:0], good[:0], indptr), "indptr end 0"),
    ]:
        yield refused(name, "matmul", *a, shape, x, naming=naming)
        if name in ("column", "end", "no entries"):
            yield refused(name, "to_dense", *a, shape, naming=naming)
            yield refused(name, "diagonal", *a, shape, naming=naming)
    # Of a transpose's arrays, the columns are made from the row pointers.
    case = Case("sparse/refusals/transpose/end")
    case.record("csr_transpose", uploaded(case, (data, good, indptr + 1, shape)), {}, ["_", "made"])
    yield case.refuse("eval", Var("made", good), naming="csr_transpose indptr end")
    a = data, good, indptr, shape
    yield refused("pointers", "from_arrays", data, good, indptr[1:], shape, naming="indptr 4")
    yield refused("inner lengths", "matmul", *a, data, naming="5 4")
    yield refused("a stack", "matmul", *a, x.reshape(5, 1, 1), naming="vector matrix")
    yield refused("a vector", "scale", *a, data, naming="factor one")
