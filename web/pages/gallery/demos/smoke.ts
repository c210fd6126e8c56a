// Smoke in a fluid that wraps around at the edges: Stam's stable fluids.

import type { NDArray } from "wgarray";
import type { Start } from "../demo.js";

const N = 256;
const [X, Y] = [-1, -2];

const mix = (a: NDArray, b: NDArray, t: NDArray) => b.subtract(a).multiply(t).add(a);
const beside = (a: NDArray, axis: number) => a.roll(-1, axis).add(a.roll(1, axis));
const slope = (a: NDArray, axis: number) =>
  a.roll(-1, axis).subtract(a.roll(1, axis)).divide(2);

/** A field's values at places between its cells. */
function sample(field: NDArray, places: NDArray): NDArray {
  const [cell, part] = [places.floor().astype("int32"), places.subtract(places.floor())];
  const wrap = (index: NDArray) => index.bitwise_and(N - 1);
  const at = (i: number, j: number) =>
    field.slice(":", wrap(cell.slice(1).add(i)), wrap(cell.slice(0).add(j)));
  const row = (i: number) => mix(at(i, 0), at(i, 1), part.slice(0));
  return mix(row(0), row(1), part.slice(1));
}

export const start: Start = (gpu, canvas) => {
  const column = (...values: number[]) => gpu.array(values, [values.length, 1, 1]);
  const color = (hue: NDArray | number) => column(0, 2.1, 4.2).add(hue).cos().add(1.2);

  const grid = gpu.stack(gpu.meshgrid([gpu.arange(N), gpu.arange(N)])); // [2, N, N]
  const angle = grid.astype("float32").multiply((2 * Math.PI) / N);
  const flow = angle.flip(0).multiply(column(2, 3)).sin().multiply(0.7);
  const bands = angle.sum(0).multiply(2).sin().maximum(0).square().multiply(0.25);
  const dye = bands.multiply(color(angle.slice(0)));
  const pressure = gpu.zeros([N, N]);
  gpu.eval(grid, flow, dye, pressure);

  return {
    state: [grid, flow, dye, pressure],
    frame({ x, y, dx, dy }, seconds) {
      const places = grid.astype("float32");
      const offset = places.divide(N / 2).subtract(column(x + 1, y + 1));
      const brush = offset.square().sum(0).multiply(-250).exp();

      // The flow carries itself and the dye, and the pointer adds to both.
      const upstream = places.subtract(flow);
      const push = brush.multiply(column(dx, dy)).multiply(N / 3);
      const puff = brush.multiply(color(2 * seconds)).multiply(0.3);
      flow.assign("...", sample(flow, upstream).multiply(0.996).add(push));
      dye.assign("...", sample(dye, upstream).multiply(0.996).add(puff));
      gpu.eval(flow, dye);

      // Pressure keeps the fluid from piling up. Jacobi's method refines the last one.
      const divergence = slope(flow.slice(0), X)
        .add(slope(flow.slice(1), Y))
        .eval();
      for (let n = 0; n < 16; n++) {
        const around = beside(pressure, X).add(beside(pressure, Y));
        pressure.assign("...", around.subtract(divergence).divide(4.005)).eval();
      }
      const gradient = gpu.stack([slope(pressure, X), slope(pressure, Y)]);
      flow.assign("...", flow.subtract(gradient)).eval();

      dye.tanh().permute_dims([1, 2, 0]).draw(canvas);
    },
  };
};
