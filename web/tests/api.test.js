// The package as a page uses it. Values are held against NumPy by `scripts/numpy-runner --browser`.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertRefused, page } from "./page.js";

test("chains, slices and options follow NumPy", async () => {
  const got = await page.evaluate(async () => {
    const x = gpu.array(new Float32Array([1, 2, 3, 4, 5, 6]), [2, 3]);
    const before = x.copy();
    x.assign("0, ::2", gpu.array([10, 30]));
    return {
      about: [x.dtype, x.shape, x.ndim, x.size, String(x), x instanceof NDArray],
      assigned: await x.tolist(),
      before: await before.T.slice("::-1", 1, null).tolist(),
      sums: await Promise.all(
        [x.sum(1), x.sum({ axis: 1 }), x.sum(1, { keepdims: true })].map((s) => s.tolist()),
      ),
      left: await gpu.subtract(7, before).greater(3).tolist(),
      item: await gpu.sqrt(2 ** 40).item(),
      zeros: [await gpu.divide(1, -0).less(0).tolist(), gpu.arange(3).add(-0).roll(-0).dtype],
      clipped: await gpu
        .scope(() => [gpu.arange(4).clip({ max: 2 }).keep()].values())
        .next()
        .value.tolist(),
      text: await before.divide(4).read_text(),
      dtypes: [2, 2.5, float(2), 2n, true].map((k) => gpu.arange(3).multiply(k).dtype),
      kernels: x
        .exp()
        .sum()
        .explain()
        .kernels.map((kernel) => kernel.wgsl.includes("@compute")),
    };
  });
  assert.deepEqual(got, {
    about: ["float32", [2, 3], 2, 6, "NDArray(float32, [2, 3])", true],
    assigned: [
      [10, 2, 30],
      [4, 5, 6],
    ],
    before: [[6], [5], [4]],
    sums: [
      [42, 15],
      [42, 15],
      [[42], [15]],
    ],
    left: [
      [true, true, true],
      [false, false, false],
    ],
    item: 2 ** 20,
    zeros: [true, "int32"],
    clipped: [0, 1, 2, 2],
    text: "[[0.25 0.5  0.75]\n [1.   1.25 1.5 ]]",
    dtypes: ["int32", "float32", "float32", "int32", "int32"],
    kernels: [true],
  });
});

test("a block lists what it launched", async () => {
  const got = await page.evaluate(async () => {
    const x = gpu.array([1, 2, 3]);
    const [total, launched] = gpu.launches(() => x.square().sum().eval());
    return [await total.item(), launched.kernels.map((kernel) => kernel.name)];
  });
  assert.deepEqual(got, [14, ["reduce(square, add)"]]);
});

test("typed arrays go in and come out", async () => {
  const got = await page.evaluate(async () => {
    const show = (data) => `${data.constructor.name} ${data}`;
    const x = gpu.array(new Int32Array([9, -1, 2, 3, 9]).subarray(1, 4));
    const into = new Int32Array(5);
    await x.read(into.subarray(1, 4));
    const flags = gpu.array(new Uint8Array([0, 7, 1, 0, 2]), { dtype: "bool" });
    const reads = [x.read(), x.read("float32"), flags.read(), gpu.zeros([0, 3]).read()];
    return [into, ...(await Promise.all(reads))].map(show);
  });
  const want = ["Int32Array 0,-1,2,3,0", "Int32Array -1,2,3", "Float32Array -1,2,3"];
  assert.deepEqual(got, [...want, "Uint8Array 0,1,1,0,1", "Float32Array "]);
});

test("every dtype has its JavaScript values", async () => {
  const got = await page.evaluate(async () => {
    const z = gpu.array([new Complex(1, 2), 3]).multiply(new Complex(0, 1));
    const pixels = new Uint8ClampedArray([0, 128, 255]);
    return {
      wide: await gpu
        .array([2n ** 62n + 1n])
        .add(2n)
        .tolist(),
      complex: [z.dtype, (await z.tolist()).join(), [...(await z.read())], await z.read_text()],
      pairs: gpu.array(new Float64Array(6), "complex128").shape,
      pixels: [gpu.array(pixels).dtype, await gpu.array(pixels, "float32").tolist()],
      third: [
        await gpu.array([1], "float64").divide(3).item(),
        await gpu.array([0.1], "float16").item(),
      ],
      types: [
        gpu.result_type("int8", "uint8", z),
        gpu.can_cast("int32", "float32"),
        gpu.emulates("float64"),
      ],
      limits: [gpu.finfo(z).eps, gpu.iinfo("uint64").max],
    };
  });
  assert.deepEqual(got, {
    wide: [2n ** 62n + 3n],
    complex: ["complex64", "-2+1j,0+3j", [-2, 1, 0, 3], "[-2.+1.j  0.+3.j]"],
    pairs: [3],
    pixels: ["uint8", [0, 128, 255]],
    third: [1 / 3, 0.0999755859375],
    types: ["complex64", false, true],
    limits: [2 ** -23, 2n ** 64n - 1n],
  });
});

test("a seed gives the random numbers that it gives natively", async () => {
  const [bits, again, dice, spread] = await page.evaluate(() => {
    const rng = gpu.rng(0n);
    const words = () => rng.integers(0, 2 ** 32, 4, "uint32").tolist();
    const [first, second, rolls] = [words(), words(), rng.integers(1, 7, 999, "int64")];
    const moments = [
      rng.normal(1e5).std(),
      rng.uniform(1e5, "float64").mean(),
      rng.bernoulli(0.2, 1e5).mean(),
    ];
    return Promise.all([
      first,
      second,
      gpu.stack([rolls.min(), rolls.max()]).tolist(),
      gpu.stack(moments).tolist(),
    ]);
  });
  assert.deepEqual(bits, [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]);
  assert.notDeepEqual(again, bits);
  assert.deepEqual(dice, [1n, 6n]);
  assert.deepEqual(
    spread.map((moment) => moment.toFixed(2)),
    ["1.00", "0.50", "0.20"],
  );
  await assertRefused([() => gpu.rng(-1).uniform(3), /seed must be an integer from 0/]);
});

test("mistakes are errors that name the cause", () =>
  assertRefused(
    [() => gpu.zeros(13).add(gpu.zeros(19)), /^add: cannot broadcast shape \[13\] with \[19\]/],
    [() => gpu.zeros(3).sum({ axes: 0 }), /^sum: there is no option axes/],
    [() => gpu.zeros(3).sum(0.5), /^sum: axis must be an axis.*not 0.5/],
    [() => gpu.zeros(3).slice("1:x"), /index must be .*"1:x"/],
    [() => gpu.zeros(3).add(new Float32Array(3)), /upload it with `array`/],
    [() => gpu.zeros([2, 2]).assign(0, 1, 5), /^assign: 5 is one argument too many/],
    [() => gpu.zeros(3) + 1, /operators do not work/],
    [() => gpu.array([2n ** 53n + 1n]).item(), /^item: a number cannot hold 9007199254740993/],
    [() => gpu.zeros(3).item(), /^item: shape \[3\] has 3 elements/],
    [() => gpu.zeros(3).read(new Int32Array(3)), /does not hold 3 elements of float32/],
    [() => gpu.zeros([2 ** 21, 2 ** 21]).read(), /bytes in one array, but the limit/],
    [() => gpu.array([[1, 2], [3]]), /ragged/],
    [() => gpu.array([2 ** 31], { dtype: "int32" }), /2147483648 is out of range for int32/],
    [() => gpu.array(new Float32Array(5), [2, 3]), /needs 6 elements, but the data has 5/],
    [() => gpu.array(new Float32Array(5), [0]), /needs 0 elements, but the data has 5/],
    [() => gpu.zeros(Array(2 ** 31)), /more than 1048576 values/],
    [() => gpu.ones(3).repeat(2 ** 31), /6442450944 elements along one axis/],
    [() => gpu.concat([gpu.ones(2 ** 31), gpu.ones(2 ** 31)]), /4294967296 elements along/],
    [async () => (await Device.request()).add(gpu.zeros(3), 1), /different devices/],
    [() => gpu.scope(async () => {}), /synchronous/],
    [async () => gpu.zeros(3).add((await Device.request()).zeros(3)), /different devices/],
  ));

test("no argument traps the module", async () => {
  const { calls, faults, sum } = await page.evaluate(async () => {
    const cyclic = [];
    cyclic.push(cyclic);
    const gone = gpu.ones(2);
    gone.dispose();
    const arrays = [
      gpu.ones([2, 3]),
      gpu.arange(4),
      gpu.zeros([0, 2 ** 31]),
      gpu.ones([]),
      gpu.ones([2 ** 32 - 1, 2 ** 21]),
    ];
    const junk = [
      ...arrays,
      gone,
      arrays,
      cyclic,
      undefined,
      null,
      true,
      0,
      -1,
      1,
      2,
      0.5,
      NaN,
      -Infinity,
      2 ** 31,
      -(2 ** 31),
      2 ** 32 - 1,
      2 ** 53 - 1,
      1e300,
      2n ** 63n - 1n,
      -(2n ** 63n),
      2n ** 127n - 1n,
      2n ** 200n,
      "",
      "int32",
      "wrap",
      "::-1",
      "\ud800",
      "9223372036854775807:-9223372036854775808:-9223372036854775808",
      [],
      [-1],
      [1, 0],
      [2 ** 32 - 1, 2 ** 32 - 1],
      [[2 ** 32 - 1, 1]],
      Array(40).fill(1),
      {},
      { axis: 9 },
      Symbol("x"),
      () => {},
      new Date(),
      new Float32Array(3),
      new DataView(new ArrayBuffer(3)),
    ];
    let seed = 1;
    const pick = (list) => list[(seed = (seed * 48271) % 2147483647) % list.length];
    const methods = (type) =>
      Object.entries(Object.getOwnPropertyDescriptors(type.prototype))
        .filter(
          ([name, { value }]) =>
            value && !["constructor", "dispose", "call", "handle", "tolist"].includes(name),
        )
        .map(([name]) => name);
    const result = { calls: 0, faults: [] };
    for (const [type, owners] of [
      [Device, [gpu]],
      [NDArray, arrays],
    ]) {
      for (const name of methods(type)) {
        for (let n = 0; n < 150; n++, result.calls++) {
          const args = Array.from({ length: n % 4 }, () => pick(junk));
          try {
            await gpu.scope(() => {
              const made = pick(owners.map((owner) => (owner === gpu ? gpu : owner.copy())))[name](
                ...args,
              );
              if (made instanceof NDArray) made.explain();
              return made instanceof Promise ? made : null;
            });
          } catch (error) {
            if (!(error instanceof Error) || error instanceof WebAssembly.RuntimeError) {
              result.faults.push(`${name} #${n}: ${error.stack}`);
            }
          }
        }
      }
    }
    return { ...result, sum: await arrays[1].sum().item() };
  });
  assert.deepEqual(faults.slice(0, 3), []);
  assert.ok(calls > 20_000);
  assert.equal(sum, 6);
});

test("dynamic_assign changes its array, as assign does", async () => {
  const got = await page.evaluate(async () => {
    const [x, row] = [gpu.zeros([2, 3]), gpu.array([[1, 2, 3]])];
    const before = x.copy();
    gpu.scope(() => x.dynamic_assign(gpu.array(1, "int32"), row));
    const write = gpu.prepare([x, "int32"], (a, k) => {
      a.dynamic_assign(k, gpu.array([[9], [9]]), { axis: 1 });
    });
    write.run(x, 2);
    const captured = await refusal(() => gpu.prepare(["int32"], (k) => x.dynamic_assign(k, row)));
    return [await x.flatten().tolist(), await before.sum().item(), captured];
  });
  assert.deepEqual(got, [
    [0, 0, 9, 1, 2, 9],
    0,
    "dynamic_assign: a traced function cannot change a captured array; pass it as an argument",
  ]);
});

test("a mask gives a promise, and a bad index rejects the read", async () => {
  const got = await page.evaluate(async () => {
    const x = gpu.array([3, -1, 4, -1, 5]);
    const [values, counts] = await x.unique_counts();
    const bad = x.take(gpu.array([0, 9], "int32"));
    return {
      kept: await (await x.get(x.greater(0))).tolist(),
      unique: [await values.tolist(), await counts.tolist()],
      cleared: await x.copy().assign(x.less(0), 0).tolist(),
      shuffled: await gpu.rng(1).permutation(4).sort().tolist(),
      error: await bad.sum().item().catch(String),
      after: await x.sum().item(),
    };
  });
  assert.deepEqual(got, {
    kept: [3, 4, 5],
    unique: [
      [-1, 3, 4, 5],
      [2, 1, 1, 1],
    ],
    cleared: [3, 0, 4, 0, 5],
    shuffled: [0, 1, 2, 3],
    error: "Error: take: index 9 is out of range for axis 0 of length 5",
    after: 10,
  });
});

test("a choice between plain numbers is float32, whole or not", async () => {
  const got = await page.evaluate(async () => {
    const [mask, bytes] = [gpu.array([true, false]), gpu.array([1, 2], "uint8")];
    const plain = [gpu.where(mask, 2, 0), mask.where(2.5, 0), mask.where(2 ** 40, true)];
    const others = [gpu.where(mask, bytes, 0), mask.where(2n, 0n), gpu.where(false, 1, bytes)];
    return [[...plain, ...others].map((x) => x.dtype), await plain[2].tolist()];
  });
  const dtypes = ["float32", "float32", "float32", "uint8", "int32", "uint8"];
  assert.deepEqual(got, [dtypes, [2 ** 40, 1]]);
});
