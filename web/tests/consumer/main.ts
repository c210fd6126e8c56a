// A user's program, built against the packed package.

import { Device, type NDArray, type Stats } from "wgarray";
import { custom_jvp, custom_vjp, grad, jvp, value_and_grad, vjp, vmap } from "wgarray";
import { fori_loop, while_loop } from "wgarray";

const gpu = await Device.request({ features: ["timestamp-query"] });
{
  using x = gpu.array(new Float32Array([1, 2, 3, 5]), [2, 2]);
  const shares: NDArray = gpu.scope(() => x.divide(x.sum(1, { keepdims: true })));
  const [, second] = shares.unstack();
  const values: Float32Array = await second.read("float32");
  const stats: Stats = gpu.stats();
  document.body.innerHTML = `<output>${values} after ${stats.compiles > 0}</output>`;
}

export function mistakes(x: NDArray): void {
  // @ts-expect-error there is no such option
  x.sum({ axes: 0 });
  // @ts-expect-error there is no such dtype
  x.astype("float8");
  // @ts-expect-error an operand is missing
  x.add();
  // @ts-expect-error the module's own handle is not public
  x.handle("");
  // @ts-expect-error only the class `Csr` takes a sparse matrix
  gpu.csr_to_dense(x, x, x, [1, 1]);
  // @ts-expect-error assignments are only methods
  gpu.dynamic_assign(x, 0, x);
}

interface Layer {
  w: NDArray;
  more: [NDArray, NDArray[]];
}

export function transformations(x: NDArray, layer: Layer): NDArray[] {
  const loss = ({ w }: Layer, scale: number) => w.sum().multiply(scale);
  const gradient: Layer = grad(loss)(layer, 2);
  const [[value, { twice }], slope] = value_and_grad((y) => [y.sum(), { twice: y.add(y) }])(x);
  const [, [tangent]] = jvp((a, b) => [a.add(b.w), a], [x, layer], [x, gradient]);
  const [{ sum }, pullback] = vjp((a, b) => ({ sum: a.add(b.w) }), x, layer);
  const [, back] = pullback({ sum });
  const rows = vmap((a, b) => grad((c) => c.multiply(b).sum())(a))(x, x);
  const forward = custom_jvp(
    (a: NDArray) => a.exp(),
    (_, y, [da]) => y.multiply(da),
  );
  const reverse = custom_vjp(
    (a: NDArray) => a.exp(),
    (_, y, dy) => [y.multiply(dy)],
  );

  // @ts-expect-error a number is no array
  grad((n: number) => x.multiply(n));
  // @ts-expect-error nor is one inside an object
  vmap((a: { n: number }) => x.multiply(a.n));
  // @ts-expect-error the function is async
  vmap(async (a) => a);
  // @ts-expect-error the scale is missing
  grad(loss)(layer);
  // @ts-expect-error a tangent is missing
  jvp((a, b) => a.add(b), [x, x], [x]);
  // @ts-expect-error the cotangent is not like the result
  pullback(x);
  return [value, twice, slope, tangent, back.more[0], rows, forward(x), reverse(x)];
}

export function prepared(x: NDArray, layer: Layer): NDArray[] {
  using step = gpu.prepare([layer, 0, "int32", gpu.rng(1)], ({ w }, dt, count, rng) => ({
    next: w.multiply(dt).add(count).add(rng.normal(w.shape)),
  }));
  const { next } = step.run(layer, 0.5, 3, gpu.rng(2));
  // @ts-expect-error an array is no number
  step.run(layer, x, 3, gpu.rng(2));

  const [low, { high }] = gpu.scan(
    [x, { high: x }],
    ([a, b], [c, d]) => [a.minimum(c), { high: b.high.maximum(d.high) }],
    [Infinity, { high: -Infinity }],
  );
  // @ts-expect-error an identity is missing
  gpu.reduce([x, x], (a) => a, [0]);
  return [next, low, high, x.reduce((a, b) => a.hypot(b), 0, { axis: 1 })];
}

// A library's declarations must be able to name this function's type.
export const prepareSum = (layer: Layer) => gpu.prepare([layer, { dt: 0 }], ({ w }) => w.sum());

export async function loops(x: NDArray): Promise<NDArray[]> {
  const [sum] = fori_loop(9, (step, [a, b]) => [a.add(step), b], [x, x]);
  const [{ a }, steps] = await while_loop(
    9,
    (s) => s.a.any(),
    (s) => ({ a: s.a.square() }),
    { a: x },
  );
  // @ts-expect-error the body changes the state's structure
  fori_loop(9, (_, state) => [state], x);
  return [sum, a, steps];
}
