// Smoke in a fluid that wraps around at the edges: Stam's stable fluids.

import type { NDArray } from "wgarray";
import { POINTER, type Start } from "../demo.js";

const N = 256;
const [X, Y] = [-1, -2];
const COLORS = [0x04040f, 0x27206b, 0x6b2a91, 0xc23d7d, 0xf7775a, 0xfdc56b, 0xfff8dc];

const mix = (a: NDArray, b: NDArray, t: NDArray) => b.subtract(a).multiply(t).add(a);
const beside = (a: NDArray, axis: number) => a.roll(-1, axis).add(a.roll(1, axis));
const slope = (a: NDArray, axis: number) =>
  a.roll(-1, axis).subtract(a.roll(1, axis)).divide(2);

/** A field's values at places between its cells. */
function sample(field: NDArray, places: NDArray): NDArray {
  const [cell, part] = [places.floor().astype("int32"), places.subtract(places.floor())];
  const wrap = (index: NDArray) => index.bitwise_and(N - 1);
  const at = (i: number, j: number) =>
    field.slice("...", wrap(cell.slice(1).add(i)), wrap(cell.slice(0).add(j)));
  const row = (i: number) => mix(at(i, 0), at(i, 1), part.slice(0));
  return mix(row(0), row(1), part.slice(1));
}

export const start: Start = (gpu, canvas) => {
  const vector = (x: NDArray, y: NDArray) => gpu.stack([x, y]).reshape([2, 1, 1]);
  const axis = gpu.arange(N, { dtype: "float32" });
  const grid = gpu.stack(gpu.meshgrid([axis, axis])); // [2, N, N]
  const angle = grid.multiply((2 * Math.PI) / N);
  const waves = gpu.array([2, 3], [2, 1, 1]);
  const swirl = angle.flip(0).multiply(waves).sin().multiply(0.6);
  const bands = angle.add(swirl).sum(0).multiply(3).sin();
  const smoke = bands.maximum(0).square().multiply(0.8);
  const state = { flow: swirl, dye: smoke, pressure: gpu.zeros([N, N]) };

  // This is traced and compiled once. Each run assigns to the state.
  const step = gpu.prepare([state, POINTER], ({ flow, dye, pressure }, pointer) => {
    const offset = grid.divide(N / 2).subtract(vector(pointer.x, pointer.y).add(1));
    const brush = offset.square().sum(0).multiply(-450).exp();

    // The flow carries itself and the dye, and the pointer adds to both.
    const upstream = grid.subtract(flow);
    const push = brush.multiply(vector(pointer.dx, pointer.dy)).multiply(N / 8);
    flow.assign("...", sample(flow, upstream).multiply(0.999).add(push));
    dye.assign("...", sample(dye, upstream).multiply(0.997).maximum(brush));

    // Pressure keeps the fluid from piling up. Jacobi's method refines the last
    // frame's pressure, and dividing by a little over 4 damps its echoes.
    const divergence = slope(flow.slice(0), X).add(slope(flow.slice(1), Y));
    for (let n = 0; n < 16; n++) {
      const around = beside(pressure, X).add(beside(pressure, Y));
      pressure.assign("...", around.subtract(divergence).divide(4.005));
    }
    const gradient = gpu.stack([slope(pressure, X), slope(pressure, Y)]);
    flow.assign("...", flow.subtract(gradient));
  });

  return {
    state,
    step,
    frame(pointer) {
      step.run(state, pointer);
      state.dye.draw(canvas, { colors: COLORS });
    },
  };
};
