// A user's program, built against the packed package.

import { Device, type NDArray, type Stats } from "wgarray";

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
}
