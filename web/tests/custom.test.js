// Raw kernels, structs as inputs, and closures in `reduce` and `scan`.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertRefused, page } from "./page.js";

test("a raw kernel has workgroup memory and a grid, and fuses with its neighbours", async () => {
  const got = await page.evaluate(async () => {
    window.reverse = await gpu.raw_kernel({
      name: "reverse",
      signature: "x[rows, n]: T -> y[rows, n]: T",
      source: `var<workgroup> line: array<T, 64>;
        @compute @workgroup_size(64)
        fn main(@builtin(local_invocation_index) i: u32, @builtin(workgroup_id) at: vec3u) {
          line[i] = load_x(at.y, i);
          workgroupBarrier();
          store_y(at.y, i, line[(length_n() - 1u - i) % 64u]);
        }`,
      dtypes: ["int32"],
    });
    window.x = gpu.arange(6).reshape([2, 3]);
    const y = reverse.call(x.multiply(2), { workgroups: [1, 2] }).add(1);
    return [y.explain().kernels.length, await y.tolist()];
  });
  // prettier-ignore
  assert.deepEqual(got, [1, [[5, 3, 1], [11, 9, 7]]]);
  await assertRefused(
    [() => reverse.call(x), /call: a raw kernel needs `workgroups`/],
    [() => reverse.call(x, { workgroups: [1, 1, 1, 1] }), /1 to 3 sides/],
    [() => reverse.call(x, { workgroups: 65_536 }), /workgroups along one side/],
    [() => reverse.call(x, { axis: 0 }), /there is no option axis/],
    [
      () =>
        gpu.raw_kernel({
          name: "k",
          signature: "x[n]: f32 -> y[n]: f32",
          source: "@compute @workgroup_size(1)\nfn f() { g(); }",
        }),
      /k: in the source, at 2:10/,
    ],
  );
});

test("bytes stand for a struct, and new ones compile nothing", async () => {
  const got = await page.evaluate(async () => {
    window.line = await gpu.elementwise_kernel({
      name: "line",
      signature: "x: f32, p: Line -> y: f32",
      preamble: "struct Line { shift: i32, ends: vec4f }",
      body: "mix(p.ends.x, p.ends.w, x) + f32(p.shift)",
    });
    const run = (shift, ...ends) => {
      const bytes = new ArrayBuffer(32);
      new Int32Array(bytes)[0] = shift;
      new Float32Array(bytes, 16).set(ends);
      return line.call(gpu.array([0, 0.5]), shift < 0 ? bytes : new Uint8Array(bytes)).tolist();
    };
    const [first, { compiles }] = [await run(-1, 2, 0, 0, 4), gpu.stats()];
    return [first, await run(10, 0, 0, 0, 8), gpu.stats().compiles - compiles];
  });
  assert.deepEqual(got, [[1, 2], [10, 14], 0]);
  await assertRefused(
    [() => line.call(gpu.ones(1), 2), /`p` has no dtype/],
    [() => line.call(gpu.ones(1), [1, 2]), /cannot take a list/],
    [() => line.call(gpu.ones(1), new Float32Array(65)), /1 to 256 bytes, not 260/],
  );
});

test("closures reduce and scan arrays and trees", async () => {
  const got = await page.evaluate(() => {
    const add = (a, b) => a.add(b);
    const x = gpu.arange(1, 7).reshape([2, 3]);
    // Affine maps do not commute, and the factor broadcasts.
    const compose = (f, g) => ({ a: f.a.multiply(g.a), b: f.b.multiply(g.a).add(g.b) });
    const maps = { a: gpu.array(10, "int32"), b: x };
    const long = gpu.arange(100_000);
    const [best, at] = gpu.reduce(
      [long.remainder(777).astype("int16"), long],
      ([u, i], [v, j]) => [u.maximum(v), gpu.where(v.greater(u), j, i)],
      [-1, 0],
    );
    const results = [
      x.reduce(add, 0),
      x.reduce(add, 0, { axis: 0, keepdims: true }),
      gpu.reduce(maps, compose, { b: 0, a: 1 }, { axis: 1 }).b,
      gpu.scan(maps, compose, { a: 1, b: 0 }).b,
      x.scan(add, 0, { reverse: true, exclusive: true }),
      x.scan(add, 0, { axis: 0, include_initial: true }),
      x.scan(add, 0, { segments: x.equal(2) }),
      x.scan(add, 0, { segment_ids: gpu.array([0, 1, 0], "int32") }),
      best,
      at,
    ];
    return Promise.all([...results.map((result) => result.tolist()), best.dtype]);
  });
  // prettier-ignore
  assert.deepEqual(got, [
    21, [[5, 7, 9]], [123, 456], [[1, 12, 123], [4, 45, 456]], [[5, 3, 0], [11, 6, 0]],
    [[0, 0, 0], [1, 2, 3], [5, 7, 9]], [[1, 2, 5], [4, 9, 15]], [[1, 2, 4], [4, 5, 10]],
    776, 776, "int16",
  ]);
});

test("a closure's mistakes are refused, and what it throws reaches the caller", async () => {
  await page.evaluate(
    () => Object.assign(window, { x: gpu.ones(3), add: (a, b) => a.add(b) }) && 0,
  );
  await assertRefused(
    [() => x.reduce(0, add), /reduce: needs a synchronous function, not 0/],
    [() => x.reduce(add), /reduce: identity must be a number, not undefined/],
    [() => x.reduce(add, 0, { axis: 1 }), /reduce: axis 1/],
    [() => x.reduce(add, 0, { reverse: true }), /reduce: there is no option reverse/],
    [() => x.scan(add, 0, { reverse: 1 }), /scan: reverse must be true or false, not 1/],
    [() => x.scan((a) => a.add(x), 0), /scan: its operator may only apply elementwise/],
    [() => x.scan((a) => [a], 0), /scan: result must be an NDArray, not a list of 1/],
    [() => x.astype("uint8").reduce(add, -1), /reduce: -1 is out of range for uint8/],
    [() => gpu.reduce([x, x], (a) => a, [0]), /identity must be a list of 2, not a list of 1/],
    [() => gpu.reduce([], (a) => a, []), /reduce: x must hold at least one array/],
    [() => x.reduce(() => JSON.parse("{"), 0), /JSON/],
  );
  assert.equal(await page.evaluate(() => x.reduce(add, 0).item()), 3);
});
