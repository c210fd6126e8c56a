// Smoke in a fluid that wraps around: Stam's stable fluids, with an FFT.

import type { NDArray } from "wgarray";
import type { Start } from "../demo.js";

const N = 256;

export const start: Start = (gpu, canvas) => {
  const pair = (a: NDArray, b: NDArray) => gpu.stack(gpu.meshgrid([a, b]));
  const column = (...values: number[]) => gpu.array(values, [values.length, 1, 1]);
  const grid = pair(gpu.arange(N), gpu.arange(N)).astype("float32"); // [2, N, N]
  const waves = pair(gpu.rfftfreq(N), gpu.fftfreq(N));
  const k = waves.divide(waves.square().sum(0).sqrt().maximum(1e-9));
  const phase = grid.multiply((2 * Math.PI) / N).add(1);
  const flow = phase.flip(0).multiply(column(2, 3)).sin().multiply(0.6);
  const stripes = phase
    .sum(0)
    .multiply(2)
    .add(column(0, 0.5, 1));
  const dye = stripes
    .sin()
    .maximum(0)
    .pow(4)
    .multiply(column(0.2, 0.2, 0.5));
  gpu.eval(grid, k, flow, dye);

  /** Each cell takes the value from upstream, blended between four cells. */
  function carried(field: NDArray): NDArray {
    const from = grid.subtract(flow);
    const [x, y] = from.floor().astype("int32").unstack() as [NDArray, NDArray];
    const [s, t] = from.subtract(from.floor()).unstack() as [NDArray, NDArray];
    const wrap = (index: NDArray, by: number) => index.add(by).bitwise_and(N - 1);
    const at = (i: number, j: number) => field.slice(":", wrap(y, i), wrap(x, j));
    const mix = (a: NDArray, b: NDArray, by: NDArray) => b.subtract(a).multiply(by).add(a);
    return mix(mix(at(0, 0), at(0, 1), s), mix(at(1, 0), at(1, 1), s), t);
  }

  return {
    state: [grid, k, flow, dye],
    frame({ x, y, dx, dy }, seconds) {
      const offset = grid.subtract(
        column(x, y)
          .add(1)
          .multiply(N / 2),
      );
      const brush = offset.square().sum(0).divide(-60).exp();
      const color = column(0, 2.1, 4.2)
        .add(1.5 * seconds)
        .cos()
        .add(1.1);

      // The part of each wave along its own direction would compress the fluid.
      const pushed = carried(flow).add(brush.multiply(column(dx, dy)).multiply(N / 2));
      const spectrum = pushed.rfftn({ axes: [1, 2] });
      const swirls = spectrum.subtract(k.multiply(k.multiply(spectrum).sum(0)));
      flow.assign("...", swirls.irfftn({ axes: [1, 2] }).multiply(0.995)).eval();

      dye.assign("...", carried(dye).multiply(0.994).add(brush.multiply(color).multiply(0.3)));
      dye.eval().tanh().permute_dims([1, 2, 0]).draw(canvas);
    },
  };
};
