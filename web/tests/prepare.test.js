// Prepared functions: trees of arguments, generators, updates in place, and ownership.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertRefused, page } from "./page.js";

test("runs take trees of arrays and numbers, and compile and allocate nothing", async () => {
  const got = await page.evaluate(async () => {
    const gain = gpu.array([1, 10]);
    const state = { x: gpu.array([1, 2]), v: [gpu.zeros(2)] };
    const step = gpu.prepare([state, 0, "int32", false], ({ x, v: [v] }, dt, count, flag) => ({
      next: { x: x.add(gain.multiply(dt)), v: [v.add(x.sum())] },
      rest: [gpu.where(flag, count.add(1), 0), x, gain],
    }));
    // What it captured is fixed.
    gain.assign("...", 0);
    let [current, rest, settled] = [state];
    for (let n = 0; n < 12; n++) {
      if (n === 4) settled = gpu.stats();
      const old = [current.x, current.v[0], ...(rest ?? [])];
      ({ next: current, rest } = step.run({ v: current.v, x: current.x }, n % 2 || 0.5, n, true));
      for (const array of old) array.dispose();
      gpu.check();
    }
    const { compiles, buffers_created } = gpu.stats();
    return {
      made: [compiles - settled.compiles, buffers_created - settled.buffers_created],
      dtype: rest[0].dtype,
      values: await Promise.all([current.x, current.v[0], ...rest].map((x) => x.tolist())),
    };
  });
  const values = [[10, 92], [564, 564], 12, [9, 82], [1, 10]];
  assert.deepEqual(got, { made: [0, 0], dtype: "int32", values });
});

test("a number keeps its dtype and its bits", async () => {
  const got = await page.evaluate(async () => {
    const same = gpu.prepare([0, "float64", 0n, new Complex(0)], (...all) => all);
    const results = same.run(-0, 0.1, 2n ** 62n + 1n, new Complex(1, -2));
    const [zero, ...others] = await Promise.all(results.map((x) => x.tolist()));
    const whole = gpu.prepare(["int32"], (n) => n.add(1)).run(-0);
    return [
      results.map((x) => x.dtype),
      Object.is(zero, -0),
      others.map(String),
      await whole.item(),
    ];
  });
  assert.deepEqual(got, [
    ["float32", "float64", "int64", "complex64"],
    true,
    ["0.1", "4611686018427387905", "1-2j"],
    1,
  ]);
});

test("an assignment changes the argument, in place unless a copy is held", async () => {
  const got = await page.evaluate(async () => {
    const cache = gpu.zeros([4, 1024]).eval();
    const store = gpu.prepare([cache, "int32", 0], (rows, at, value) => {
      rows.assign(at, value);
    });
    const written = (work) =>
      gpu.launches(work)[1].kernels.reduce((sum, kernel) => sum + kernel.bytes_written, 0);
    const result = store.run(cache, 0, 5);
    const alone = written(() => store.run(cache, 1, 6));
    const copy = cache.copy();
    const held = written(() => store.run(cache, 2, 7));
    const columns = await Promise.all([cache, copy].map((x) => x.slice(":", 9).tolist()));
    return { result, columns, copied: [alone >= 4 * 4096, held >= 4 * 4096] };
  });
  // prettier-ignore
  assert.deepEqual(got, { result: undefined, columns: [[5, 6, 7, 0], [5, 6, 0, 0]], copied: [false, true] });
});

test("a generator among the arguments draws what it would unprepared", async () => {
  const [prepared, plain] = await page.evaluate(async () => {
    const draw = (rng, other) => [rng.uniform(3), other.integers(0, 99, 3), rng.integers(0, 99, 3)];
    const all = (f, ...rngs) => {
      const arrays = [f(...rngs), rngs[0].uniform(2), f(...rngs), draw(...rngs)];
      return Promise.all(arrays.flat().map((x) => x.tolist()));
    };
    const pair = () => [gpu.rng(2n ** 63n + 5n).skip(2 ** 32 - 1), gpu.rng(1)];
    const step = gpu.prepare([gpu.rng(0), gpu.rng(0)], draw);
    return [await all((...rngs) => step.run(...rngs), ...pair()), await all(draw, ...pair())];
  });
  assert.deepEqual(prepared, plain);
  assert.notDeepEqual(prepared[0], prepared[4]);
});

test("each run, step and example draws afresh from a captured generator", async () => {
  const [traced, plain] = await page.evaluate(async () => {
    let rng = gpu.rng(5);
    const draw = () => rng.uniform(2);
    const logged = (log) => fori_loop(2, (i, rows) => rows.assign(i, draw()), log);
    const log = gpu.zeros([2, 2]);
    const step = gpu.prepare([log], (x) => [draw(), logged(x), vmap(draw)(x)]);
    const arrays = [vmap(vmap(draw))(log), logged(log), step.run(log), step.run(log), draw()];
    const found = await gpu.concat(arrays.flat().map((x) => x.flatten())).tolist();
    rng = gpu.rng(5);
    return [found, await gpu.concat(Array.from({ length: 17 }, draw)).tolist()];
  });
  assert.deepEqual(traced, plain);
});

test("a boolean steers the function, which is recorded once for each value", async () => {
  const got = await page.evaluate(async () => {
    const [x, seen] = [gpu.array([1, 2]), []];
    const f = gpu.prepare([{ negate: false }, x, true, "bool"], ({ negate }, y, store, flag) => {
      seen.push(`${negate} ${store}`);
      if (negate && store) throw new Error("not both");
      if (!store) return negate ? y.negative() : gpu.where(flag, y, 0);
      y.assign(0, 9);
    });
    const results = [true, false].map((negate) => f.run({ negate }, x, false, true));
    f.run({ negate: false }, x, true, true);
    return {
      values: await Promise.all([...results, x].map((y) => y.tolist())),
      both: await refusal(() => f.run({ negate: true }, x, true, true)),
      seen: seen.sort(),
    };
  });
  // prettier-ignore
  const values = [[-1, -2], [1, 2], [9, 2]];
  const seen = ["false false", "false true", "true false", "true true"];
  assert.deepEqual(got, { values, both: "not both", seen });
});

test("gradients, loops and custom kernels can stand inside", async () => {
  const got = await page.evaluate(async () => {
    const twice = await gpu.elementwise_kernel({
      name: "k",
      signature: "x: T -> y: T",
      body: "2 * x",
    });
    const f = gpu.prepare([gpu.zeros(2), 0], (x, scale) => [
      grad((y) => y.square().sum().multiply(scale))(x),
      fori_loop(3, (_, y) => twice.call(y), x),
    ]);
    return Promise.all(f.run(gpu.array([1, 2]), 3).map((x) => x.tolist()));
  });
  // prettier-ignore
  assert.deepEqual(got, [[6, 12], [8, 16]]);
});

test("a function ends with its scope, unless it is returned or kept", async () => {
  const got = await page.evaluate(async () => {
    const x = gpu.arange(4096).eval();
    // The running sum is the same in every run, so each function stores it once and holds it.
    const make = () => gpu.prepare([x], (y) => y.add(x.cumulative_sum()));
    const before = gpu.stats().bytes_live;
    let [lost, kept] = [];
    const returned = gpu.scope(() => {
      [lost, kept] = [make(), make().keep()];
      return make();
    });
    const sizes = gpu.scope(() => [kept, returned].map((f) => f.run(x).size));
    const held = gpu.stats().bytes_live - before;
    kept.dispose();
    returned[Symbol.dispose]();
    const left = gpu.stats().bytes_live - before;
    return { sizes, holds: held > 0, left, lost: await refusal(() => lost.run(x)) };
  });
  const lost = "run: the function has been disposed, by `dispose`, `using` or a scope";
  assert.deepEqual(got, { sizes: [4096, 4096], holds: true, left: 0, lost });
});

test("mistakes are refused, and change nothing", async () => {
  await page.evaluate(() => {
    window.x = gpu.array([1, 2]);
    window.rng = gpu.rng(1);
    window.f = gpu.prepare([{ x }, "uint8", rng], (state, n, own) => {
      state.x.assign(0, n);
      return own.uniform(1);
    });
  });
  await assertRefused(
    [() => gpu.prepare(x, (y) => y), /prepare: the examples must be a list/],
    [() => gpu.prepare([{ a: "float8" }], (y) => y), /examples\[0\]\.a must be an NDArray or a/],
    [() => gpu.prepare([x], async (y) => y), /prepare: needs a synchronous function/],
    [() => gpu.prepare([x], () => 3), /prepare: result must be an NDArray, not 3/],
    [() => gpu.prepare([x], (y) => y.eval()), /placeholder|prepare/],
    [() => gpu.prepare([x], (y) => y.sum(3)), /sum: axis 3/],
    [() => gpu.prepare([x], (y) => f.run({ x: y }, 1, rng)), /cannot run inside another/],
    [() => f.run({ x }, 1), /run: arguments must be a list of 3, not a list of 2/],
    [() => f.run({ y: x }, 1, rng), /arguments\[0\] must be an object with the keys \["x"\]/],
    [() => f.run({ x }, x, rng), /arguments\[1\] must be a number, not NDArray/],
    [() => f.run({ x: gpu.zeros(3) }, 1, rng), /float32 \[3\], but .* prepared for float32 \[2\]/],
    [() => f.run({ x }, 256, rng), /run: 256 .*uint8/],
    [() => f.run({ x }, 1, gpu.rng(-1)), /rng: the seed must be an integer/],
    [() => gpu.prepare([true], () => {}).run(1), /arguments\[0\] must be a boolean, not 1/],
    [() => gpu.prepare(Array(7).fill(true), () => {}), /at most 6 booleans; .*"bool"/],
    [() => gpu.prepare([rng, rng], () => {}).run(rng, rng), /run: a generator is given twice/],
    [async () => f.run({ x: (await Device.request()).zeros(2) }, 1, rng), /on another device/],
  );
  const after = await page.evaluate(async () => {
    const before = await x.tolist();
    const same = (await f.run({ x }, 7.5, rng).item()) === (await gpu.rng(1).uniform(1).item());
    return [before, same, await x.tolist()];
  });
  assert.deepEqual(after, [[1, 2], true, [7, 2]]);
});

test("an index out of range spoils only its own run", async () => {
  const got = await page.evaluate(async () => {
    const table = gpu.array([5, 6]);
    const pick = gpu.prepare(["int32"], (at) => table.slice(at));
    const [bad, good] = [pick.run(2), pick.run(1)];
    return [await refusal(() => bad.item()), await good.item()];
  });
  assert.match(got[0], /index 2 .*2/);
  assert.equal(got[1], 6);
});

test("an assignment that a run would lose is refused, and the array is unharmed", async () => {
  const [captured, twice, values] = await page.evaluate(async () => {
    const x = gpu.array([1, 2]);
    const both = gpu.prepare([x, x], (a, b) => void [a.assign(0, 10), b.assign(1, 20)]);
    const message = (attempt) => Promise.try(attempt).catch((error) => error.message);
    return [
      await message(() => gpu.prepare([x], (a) => x.assign("...", a.add(1)))),
      await message(() => both.run(x, x)),
      await x.tolist(),
    ];
  });
  assert.match(captured, /captured array/);
  assert.match(twice, /two arguments/);
  assert.deepEqual(values, [1, 2]);
});
