// The class of sparse matrices. The NumPy suite judges the functions beneath it.

import assert from "node:assert/strict";
import { test } from "node:test";

import { page } from "./page.js";

test("a sparse matrix has its operations as methods", async () => {
  const got = await page.evaluate(async () => {
    const [rows, columns] = [gpu.array([2, 0, 2, 0], "int32"), gpu.array([1, 0, 1, 1], "int32")];
    const a = await Csr.from_triplets(gpu.array([1, 2, 3, 4]), rows, columns, [3, 2]);
    const same = Csr.from_arrays(a.data, a.indices, a.indptr, a.shape);
    return {
      text: String(await Csr.from_dense(a.to_dense())),
      product: await same.matmul(gpu.array([1, 10])).tolist(),
      turned: await a.scale(2).transpose().to_dense().tolist(),
      diagonal: await a.diagonal(-1).tolist(),
    };
  });
  assert.deepEqual(got, {
    text: "Csr(float32, [3, 2], 3 entries)",
    product: [42, 0, 40],
    turned: [
      [4, 0, 0],
      [8, 0, 8],
    ],
    diagonal: [0, 4],
  });
});

test("a scope disposes a sparse matrix, unless it is returned", async () => {
  const got = await page.evaluate(async () => {
    let inner;
    const outer = gpu.scope(() => {
      const [indices, indptr] = [gpu.array([1], "int32"), gpu.array([0, 1], "int32")];
      inner = Csr.from_arrays(gpu.array([3]), indices, indptr, [1, 2]);
      return inner.scale(2);
    });
    outer.data.dispose();
    const dense = await gpu.scope(() => outer.to_dense().tolist());
    outer.dispose();
    return [dense, await refusal(() => inner.to_dense()), String(outer), gpu.stats().bytes_live];
  });
  const disposed = "to_dense: the matrix has been disposed, by `dispose`, `using` or a scope";
  assert.deepEqual(got, [[[0, 6]], disposed, "Csr(disposed)", 0]);
});
