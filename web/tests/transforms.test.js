// The binding of the transformations: trees, closures and ownership. The NumPy suite judges the rules.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertRefused, page } from "./page.js";

/** Runs `work` in the page, in a scope, and reads the tree of arrays that it returns. */
const values = (work) =>
  page.evaluate(`(function read(tree) {
    if (tree instanceof NDArray) return tree.tolist();
    if (Array.isArray(tree)) return Promise.all(tree.map(read));
    const entries = Object.entries(tree).map(async ([key, inner]) => [key, await read(inner)]);
    return Promise.all(entries).then(Object.fromEntries);
  })(gpu.scope(${work}))`);

test("each transformation takes and returns trees", async () => {
  const got = await values(() => {
    const [x, y] = [gpu.array([1, 2]), gpu.array([3, 5])];
    const loss = ({ a, rest: [b] }, scale) => a.multiply(b).sum().multiply(scale);
    const tree = { a: x, rest: [y, x] };
    const [product, pullback] = vjp((a, b) => ({ p: a.multiply(b) }), x, y);
    return {
      grad: grad(loss)(tree, 2),
      aux: value_and_grad((a) => [a.square().sum(), { twice: a.add(a) }])(x),
      // The keys of a tangent may be in another order.
      jvp: jvp(({ a, b }) => [a.multiply(b)], [{ a: x, b: y }], [{ b: x, a: y }]),
      vjp: [product, pullback({ p: x }), pullback({ p: y })],
      vmap: vmap((a, { b }) => ({ row: y.multiply(a).add(b) }))(x, { b: y }),
      checkpoint: grad((a) => checkpoint((b, c) => b.multiply(c))(a, y).sum())(x),
    };
  });
  // prettier-ignore
  assert.deepEqual(got, {
    grad: { a: [6, 10], rest: [[2, 4], [0, 0]] },
    aux: [[5, { twice: [2, 4] }], [2, 4]],
    jvp: [[[3, 10]], [[10, 29]]],
    vjp: [{ p: [3, 10] }, [[3, 10], [1, 4]], [[9, 25], [3, 10]]],
    vmap: { row: [[6, 8], [11, 15]] },
    checkpoint: [3, 5],
  });
});

test("transformations nest", async () => {
  const got = await values(() => {
    const x = gpu.array([1, 2]);
    const cubes = (a) => a.square().multiply(a).sum();
    const [, pullback] = vjp((a) => a.square(), x);
    return {
      third: grad(grad(grad(cubes)))(gpu.array(2)),
      hessian_vector: jvp(grad(cubes), [x], [gpu.array([1, 10])])[1],
      per_example: vmap((b) => grad((a) => cubes(a).multiply(b))(x))(x),
      jacobian: vmap(pullback)(gpu.eye(2))[0],
    };
  });
  // prettier-ignore
  assert.deepEqual(got, {
    third: 6,
    hessian_vector: [6, 120],
    per_example: [[3, 12], [6, 24]],
    jacobian: [[2, 0], [0, 4]],
  });
});

test("custom rules and stop_gradient replace a derivative", async () => {
  const got = await values(() => {
    const x = gpu.array(3);
    const forward = custom_jvp(
      (a) => a.square(),
      ([a], y, [da]) => y.add(a).multiply(da),
    );
    const reverse = custom_vjp(
      (a, { b }) => a.multiply(b),
      ([a], y, dy) => [dy.multiply(y), { b: dy.multiply(a).negative() }],
    );
    return [
      jvp(forward, [x], [gpu.array(2)]),
      grad(forward)(x),
      value_and_grad((both) => reverse(...both))([x, { b: gpu.array(5) }]),
      grad((a) => a.stop_gradient().multiply(a))(x),
    ];
  });
  assert.deepEqual(got, [[9, 24], 12, [15, [15, { b: -3 }]], 3]);
});

test("loops carry a tree, and can be differentiated", async () => {
  const got = await page.evaluate(async () => {
    const one = gpu.array(1);
    const body = (step, { sum, powers: [power] }) => ({
      powers: [power.multiply(3)],
      sum: sum.add(step),
    });
    const { sum, powers } = fori_loop(5, body, { sum: gpu.array(0, "int32"), powers: [one] });
    const cube = (x) => fori_loop(3, (_, y) => y.multiply(x), one);
    const doubled = (most) =>
      gpu.scope(() =>
        while_loop(
          most,
          (x) => x.less(100),
          (x) => x.add(x),
          gpu.array(3),
        ),
      );
    const arrays = [
      sum,
      powers[0],
      grad(cube)(gpu.array(2)),
      ...(await doubled(99)),
      ...(await doubled(2)),
    ];
    return Promise.all(arrays.map((array) => array.item()));
  });
  assert.deepEqual(got, [10, 243, 12, 192, 6, 12, 2]);
  await assertRefused(
    [() => fori_loop(2 ** 32, (_, x) => x, gpu.ones(2)), /^fori_loop: needs a count/],
    [() => fori_loop(2, (_, x) => [x], gpu.ones(2)), /^fori_loop: result must be an NDArray/],
    [() => fori_loop(2, (_, x) => x.sum(), gpu.ones(2)), /^fori_loop: .*\[2\]/],
    [
      () =>
        while_loop(
          2,
          () => true,
          (x) => x,
          gpu.ones(2),
        ),
      /^while_loop: condition must be an NDArray, not true/,
    ],
    [
      () =>
        while_loop(
          2,
          (x) => x,
          (x) => x,
          gpu.ones(2),
        ),
      /^while_loop: .*bool/,
    ],
    [
      () =>
        while_loop(
          2,
          (x) => x.any(),
          (x) => x.sum(7),
          gpu.ones(2),
        ),
      /^sum: axis 7/,
    ],
  );
});

test("whatever a closure throws reaches the caller unchanged", async () => {
  const got = await page.evaluate(() => {
    const x = gpu.array([1, 2]);
    return [new RangeError("mine"), "text", undefined].flatMap((mine) => {
      const fail = () => {
        throw mine;
      };
      const inRule = custom_vjp((a) => a.sum(), fail);
      return [grad(fail), vmap(grad(checkpoint(fail))), grad(inRule)].map((f) => {
        try {
          return `accepted: ${f(x)}`;
        } catch (error) {
          return error === mine;
        }
      });
    });
  });
  assert.deepEqual(got, Array(9).fill(true));
});

test("mistakes get an error that names the cause", async () => {
  await page.evaluate(async () => {
    window.x = gpu.array([1, 2]);
    window.elsewhere = (await Device.request()).array([1, 2]);
  });
  await assertRefused(
    [() => grad(async (a) => a), /^grad: needs a synchronous function, not .*AsyncFunction/],
    [() => custom_jvp((a) => a), /^custom_jvp: needs a synchronous function, not undefined/],
    [() => grad(x, (a) => a.sum()), /^grad: needs a synchronous function, not NDArray/],
    [() => fori_loop(1, (_, s) => s, [x, gpu.rng(1)]), /state\[1\] .* not an instance of Rng$/],
    [() => vmap((a) => a, [0]), /^vmap: takes no options/],
    [() => grad((a) => a.sum().item())(x), /^grad: the closure returned a promise/],
    [() => grad((a) => a.eval().sum())(x), /no elements/],
    [() => new Promise((read) => vmap((a) => (read(a.read()), a))(x)), /no elements/],
    [() => grad((a) => a)(x), /^grad: .*\[2\]/],
    [() => grad((a) => a.sum())(x.astype("int32")), /^grad: .*int32/],
    [() => grad((a) => a.w)({ w: [x, 2] }), /^grad: argument\.w\[1\] must be an NDArray, not 2$/],
    [() => grad(() => x.sum())({}), /^grad: argument must hold at least one array/],
    [() => vmap(() => {})(x), /^vmap: result must be an NDArray, not undefined/],
    [() => vmap((a) => (a.dispose(), a))(x), /^vmap: the array has been disposed/],
    [() => vmap(() => elsewhere)(x), /device/],
    [() => vmap((a) => a)(((list) => (list.push(list), list))([])), /more than 32 levels/],
    [() => jvp((a) => a, x, x), /^jvp: primals must be a list/],
    [() => jvp((a) => a, [x], [x, x]), /^jvp: tangents must be a list of 1, not a list of 2/],
    [() => jvp((a) => a, [x], [x.sum()]), /^jvp: .*\[2\]/],
    [
      () => vjp((a) => ({ a }), x)[1]({ b: x }),
      /^vjp: cotangents must be .*\["a"\], not .*\["b"\]/,
    ],
    [
      () =>
        grad(
          custom_vjp(
            (a) => a.sum(),
            (_, __, dy) => dy,
          ),
        )(x),
      /^custom_vjp: cotangents must be a list of 1/,
    ],
  );
  assert.deepEqual(await values(() => grad((a) => a.square().sum())(x)), [2, 4]);
});

test("a pullback ends with its scope, unless it is returned or kept", async () => {
  const got = await page.evaluate(`(async () => {
    const make = () => vjp((a) => a.square(), gpu.array([1, 2]))[1];
    const use = (pullback) => refusal(() => gpu.scope(() => pullback(gpu.ones(2))[0].tolist()));
    let ended, kept;
    gpu.scope(() => void ([ended, kept] = [make(), make().keep()]));
    const seen = [await use(ended), await use(kept)];
    kept.dispose();
    {
      using returned = gpu.scope(make);
      seen.push(await use(returned));
    }
    return [...seen, gpu.stats().bytes_live];
  })()`);
  const disposed = "vjp: the pullback has been disposed, by `dispose`, `using` or a scope";
  assert.deepEqual(got, [disposed, "accepted: 2,4", "accepted: 2,4", 0]);
});

test("with no scope, a transformation leaves only its results, even if it fails", async () => {
  const got = await page.evaluate(async () => {
    // The collector's finalisers would hide a leak.
    FinalizationRegistry.prototype.register = () => {};
    const stored = () => gpu.array(new Float32Array(64));
    const f = (a) => a.multiply(stored()).sum();
    const fail = (a) => f(a).sum(7);
    const works = [
      (x) => grad(f)(x),
      (x) => value_and_grad(checkpoint(f))(x),
      (x) => jvp(vmap(f), [x], [x]),
      (x) => vjp(f, x),
      (x) => grad(custom_vjp(f, (_, __, dy) => [dy.multiply(stored())]))(x),
      (x) => vmap(grad(fail))(x),
      (x) => grad(custom_jvp(f, (_, y) => fail(y)))(x),
      (x) => grad((a) => a.add(stored()))(x),
      (x) => vmap((a) => [f(a), stored(), "text"])(x),
      (x) => vmap((a) => [f(a), (a.dispose(), a)])(x),
      (x) => jvp(f, [x], [{ x }]),
    ];
    const failures = new Set();
    async function repeat(count) {
      for (let n = 0; n < count * works.length; n++) {
        const x = stored();
        try {
          for (const result of [works[n % works.length](x)].flat()) result.dispose();
        } catch {
          failures.add(n % works.length);
        }
        x.dispose();
        // A gradient through a checkpoint submits work, which holds memory until the browser answers.
        if (n % (10 * works.length) === 0) await gpu.sync();
      }
      return wasmMemory.buffer.byteLength;
    }
    const settled = await repeat(300);
    const grown = (await repeat(300)) - settled;
    return { live: gpu.stats().bytes_live, grown, failures: [...failures] };
  });
  assert.deepEqual(got, { live: 0, grown: 0, failures: [5, 6, 7, 8, 9, 10] });
});
