// Custom kernels, checked and compiled by the browser.

import assert from "node:assert/strict";
import { test } from "node:test";

import { page } from "./page.js";

test("each kind of kernel agrees with the host, with both tunings", async () => {
  const results = await page.evaluate(async () => {
    const run = async (tuning) => {
      const device = await gpu.constructor.request({ tuning });
      const collatz = await device.elementwise_kernel({
        name: "collatz",
        signature: "start: T -> steps: u32, top: T",
        body: "for (var n = start; n > 1; n = next(n)) { steps++; top = max(top, n); }",
        preamble: "fn next(n: T) -> T { return select(3 * n + 1, n / 2, n % 2 == 0); }",
        dtypes: ["int32", "uint32"],
      });
      const bounds = await device.reduction_kernel({
        name: "bounds",
        signature: "x: T -> low: T, high: T",
        map: "Accumulator(x, x)",
        reduce: "Accumulator(min(a.low, b.low), max(a.high, b.high))",
        neutral: "Accumulator(highest_T(), lowest_T())",
        commutative: true,
      });
      const fill = await device.scan_kernel({
        name: "fill",
        signature: "x: f32 -> y: f32",
        map: "x",
        reduce: "select(b, a, b == 0)",
        neutral: "0",
      });
      const [steps, top] = collatz.call(device.array([1, 6, 27], "int32"));
      const ramp = device.arange(60_000).reshape([2, -1]).astype("float32");
      const [low, high] = bounds.call(ramp.subtract(5), { axis: 1 });
      const marks = device.where(ramp.remainder(7000).equal(0), ramp, 0);
      const filled = fill.call(marks, { axis: 1, reverse: true }).slice(":, 6999:7002");
      const lists = await Promise.all([steps, top, low, high, filled].map((x) => x.tolist()));
      device.dispose();
      return lists;
    };
    return [await run("cpu"), await run("gpu")];
  });
  const filled = [
    [7000, 7000, 14_000],
    [42_000, 42_000, 42_000],
  ];
  const want = [[0, 8, 111], [0, 16, 9232], [-5, 29_995], [29_994, 59_994], filled];
  assert.deepEqual(results, [want, want]);
});

test("a mistake rejects with its place, and harms nothing", async () => {
  const got = await page.evaluate(async () => {
    const define = (body) => gpu.elementwise_kernel({ name: "k", signature: "x: T -> y: T", body });
    const mistake = await define("y = x;\n/* é */ y += nothing;").catch(String);
    const root = await define("sqrt(x)");
    const unchecked = await (async () => root.call(gpu.arange(3)))().catch(String);
    const wrongType = await root.check("int32").catch(String);
    const unfit = ["y = x; discard;", "dpdx(x)", "y = subgroupAdd(x);"].map((body) =>
      define(body).catch(String),
    );
    const whole = await gpu.elementwise_kernel({
      name: "whole",
      signature: "x: T -> y: U",
      body: "U(x)",
      with_type: { U: "int8" },
    });
    return {
      unfit: await Promise.all(unfit),
      dtype: whole.call(gpu.ones(1)).dtype,
      mistake,
      unchecked,
      wrongType,
      after: await root.call(gpu.array([9])).item(),
    };
  });
  assert.match(got.mistake, /k: in the body, at 2:14: .*nothing/);
  assert.match(got.unchecked, /await `check` .* with T = int32/);
  assert.match(got.wrongType, /in the body, at 1:1: .*sqrt/);
  for (const refusal of got.unfit) assert.match(refusal, /in the body/);
  assert.deepEqual([got.dtype, got.after], ["int8", 3]);
});
