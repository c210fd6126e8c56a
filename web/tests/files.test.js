// NumPy's files from and to bytes. NumPy itself writes the inputs and reads the outputs.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { assertRefused, page } from "./page.js";

const PRELUDE = `
import io, json, sys, zipfile
import numpy as np

def written(save, *arrays, **named):
    save(file := io.BytesIO(), *arrays, **named)
    return list(file.getvalue())

def loaded(file):
    return np.load(io.BytesIO(bytes(file)))

given = json.load(sys.stdin)
DTYPES = "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()
`;

/** Runs Python that sets `result`, with `given` as its input. */
function numpy(program, given = null) {
  const script = `${PRELUDE}\n${program}\njson.dump(result, sys.stdout)`;
  const options = { input: JSON.stringify(given), maxBuffer: 1 << 26 };
  return JSON.parse(execFileSync("python", ["-c", script], options));
}

test("each dtype loads in any order of bytes and axes, and is saved as NumPy saves it", async () => {
  const cases = numpy(`
rng = np.random.default_rng(0)
def sample(dtype):
    x = rng.integers(0, 2 if dtype == "?" else 256, 30 * np.dtype(dtype).itemsize, "u1")
    return x.view(dtype).reshape(2, 3, 5)
def case(x, version=None):
    plain = x.astype(x.dtype.newbyteorder("<"), order="C")
    return written(np.lib.format.write_array, x, version), written(np.save, plain)
result = [case(x) for dtype in DTYPES for x in [sample(dtype), sample(">" + dtype.replace("?", "u1"))]]
result += [case(sample(dtype).T) for dtype in ["?", ">i2", "f4", "c16"]]
result += [case(np.ones(shape, "i2"), (n, 0)) for n, shape in [(1, ()), (2, 7), (3, (2, 0))]]
`);
  const saved = await page.evaluate(
    (files) =>
      Promise.all(
        files.map(async (file) => {
          // The file lies at an odd offset in its buffer.
          const bytes = Uint8Array.of(0, ...file).subarray(1);
          return [...(await gpu.scope(() => gpu.parse_npy(bytes).to_npy()))];
        }),
      ),
    cases.map(([file]) => file),
  );
  assert.equal(saved.length, 35);
  for (const [n, [, want]] of cases.entries()) assert.deepEqual(saved[n], want, `case ${n}`);
});

test("archives pass from NumPy to the page and back, stored or deflated", async () => {
  const arrays = `
arrays = {"größe": np.arange(70_000, dtype="i4") % 251, "b/c": np.eye(2, dtype="f4"), "none": np.zeros(0)}`;
  const files = numpy(`${arrays}
result = [written(save, **arrays, text=np.array("x")) for save in [np.savez, np.savez_compressed]]`);
  const back = await page.evaluate(async (given) => {
    const again = async (file, n) => {
      const archive = gpu.parse_npz(Uint8Array.from(file).buffer);
      const names = archive.names.slice(0, -1);
      const entries = await Promise.all(names.map(async (name) => [name, await archive.get(name)]));
      const bytes = await gpu.to_npz(Object.fromEntries(entries), { compressed: n === 1 });
      return [[...bytes], await refusal(() => archive.get("text"))];
    };
    return Promise.all(given.map(again));
  }, files);
  const same = numpy(
    `${arrays}
described = lambda all: [(name, x.dtype.str, x.shape, x.tobytes()) for name, x in all.items()]
result = [described(loaded(file)) == described(arrays) for file in given]`,
    back.map(([file]) => file),
  );
  assert.deepEqual(same, [true, true]);
  assert.ok(back[1][0].length < back[0][0].length / 20);
  assert.equal(back[0][1], `npz.get("text"): dtype '<U1' (strings) is not supported`);
});

test("archives with fields of 64 bits load", async () => {
  const files = numpy(`
zipfile.ZIP64_LIMIT = 0
result = [written(save, a=np.arange(3), b=np.ones(2)) for save in [np.savez, np.savez_compressed]]`);
  const got = await page.evaluate(
    (given) =>
      Promise.all(
        given.map(async (x) => (await gpu.parse_npz(Uint8Array.from(x)).get("b")).tolist()),
      ),
    files,
  );
  // prettier-ignore
  assert.deepEqual(got, [[1, 1], [1, 1]]);
});

test("a damaged or unsupported file is refused with its cause", async () => {
  const files = numpy(`
x = np.arange(6, dtype="f4").reshape(2, 3)
good = bytes(written(np.save, x))
def zipped(*members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, data in members:
            archive.writestr(name, data)
    return file.getvalue()
def sized(archive, size):
    at = archive.index(b"PK\\1\\2") + 24
    return archive[:at] + size.to_bytes(4, "little") + archive[at + 4:]
zeros = zipped(("a.npy", good + bytes(1 << 22)), method=zipfile.ZIP_DEFLATED)
files = {
    "good": good,
    "huge": good.replace(b"(2, 3), }" + b" " * 20, b"(2, 3" + b"0" * 20 + b"), }"),
    "ragged": good.replace(b"(2, 3)", b"(2 -3)"),
    "future": good[:6] + b"\\4" + good[7:],
    "objects": written(np.save, np.array([None])),
    "records": written(np.save, np.zeros(1, [("a", "f4"), ("b", "i1")])),
    "archive": zipped(("a.npy", good)),
    "flipped": zipped(("a.npy", good)).replace(good, good[:-1] + b"\\1"),
    "longer": zipped(("a.npy", good + b"\\0")),
    "twice": zipped(("a.npy", good), ("a", good)),
    "bzip": zipped(("a.npy", good), method=zipfile.ZIP_BZIP2),
    "bomb": sized(zeros, len(good)),
    "vast": sized(zeros, 0xFFFFFFFE),
}
result = {name: list(file) for name, file in files.items()}`);
  await page.evaluate((given) => {
    for (const [name, file] of Object.entries(given)) window[name] = Uint8Array.from(file);
  }, files);
  await assertRefused(
    [() => gpu.parse_npy("x.npy"), /parse_npy: needs an ArrayBuffer or a Uint8Array, not "x.npy"/],
    [() => gpu.parse_npy(good.subarray(0, 0)), /parse_npy: it is empty/],
    [() => gpu.parse_npy(good.subarray(1)), /it is not a .npy file/],
    [() => gpu.parse_npy(good.subarray(0, 7)), /it is truncated within its header/],
    [
      () => gpu.parse_npy(good.subarray(0, -5)),
      /\[2, 3\] of float32 needs 24 bytes, but it has 19/,
    ],
    [() => gpu.parse_npy(huge), /it is truncated: shape \[2, 3/],
    [() => gpu.parse_npy(ragged), /its header is malformed/],
    [() => gpu.parse_npy(future), /format version 4.0 is not supported/],
    [() => gpu.parse_npy(objects), /dtype '\|O' \(pickled objects\) is not supported/],
    [() => gpu.parse_npy(records), /\(structured\) is not supported/],
    [() => gpu.parse_npy(archive), /it is a .npz archive/],
    [() => gpu.parse_npz(good), /parse_npz: it is not a .npz archive/],
    [() => gpu.parse_npz(archive.subarray(9)), /parse_npz: .* truncated or damaged/],
    [() => gpu.parse_npz(twice), /two of its members are named "a"/],
    [() => gpu.parse_npz(archive).get("b"), /npz.get\("b"\): there is no such array, only "a"/],
    [() => gpu.parse_npz(flipped).get("a"), /its checksum is wrong/],
    [() => gpu.parse_npz(longer).get("a"), /more bytes than its shape needs/],
    [() => gpu.parse_npz(bzip).get("a"), /compression method 12 is not supported/],
    [() => gpu.parse_npz(bomb).get("a"), /does not unpack to its 152 bytes/],
    [() => gpu.parse_npz(vast).get("a"), /4294967294 bytes, but the device's limit/],
    [() => gpu.to_npz([gpu.ones(1)]), /to_npz: needs an object of arrays/],
    [() => gpu.to_npz({ a: 1 }), /"a" must be an NDArray, not 1/],
    [() => gpu.to_npz({ a: gpu.ones(1), "a.npy": gpu.ones(1) }), /NumPy would mix the two up/],
    [() => gpu.to_npz({}, { compressed: 1 }), /compressed must be true or false/],
  );
});
