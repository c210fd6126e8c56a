// A small network learns to tell two spirals apart, while the pointer drags their
// points. The white curve is its loss.

import { value_and_grad, type NDArray } from "wgarray";
import { POINTER, type Start } from "../demo.js";

const [POINTS, HIDDEN, GRID, ZOOM] = [200, 24, 64, 6];
const SIDE = GRID * ZOOM;
const COLORS = [0x7fdcff, 0x1f4a8c, 0x04040f, 0x9c3d3a, 0xfdc56b, 0xffffff];

/** Above zero for the one spiral, and below for the other. */
function score([w1, b1, w2, b2, w3]: NDArray[], places: NDArray): NDArray {
  const hidden = places.matmul(w1!).add(b1!).tanh();
  return hidden.matmul(w2!).add(b2!).tanh().matmul(w3!);
}

const loss = (weights: NDArray[], places: NDArray, sides: NDArray) =>
  score(weights, places).multiply(sides).negative().logaddexp(0).mean();

/** Moves `a` a part of the way to `goal`. */
const approach = (a: NDArray, goal: NDArray, part: number) =>
  a.assign("...", goal.subtract(a).multiply(part).add(a));

/** The row or column of a coordinate. */
function cell(coordinate: NDArray): NDArray {
  const scaled = coordinate.add(1).multiply(SIDE / 2);
  return scaled.clip(0, SIDE - 1).astype("int32");
}

export const start: Start = (gpu, canvas) => {
  const sides = gpu.array([-1, 1]).tile([POINTS / 2]);
  const radius = gpu.linspace(0.12, 0.9, POINTS);
  const [angle, reach] = [radius.multiply(10), radius.multiply(sides)];
  const home = gpu.stack([angle.cos().multiply(reach), angle.sin().multiply(reach)], 1);
  const line = gpu.linspace(-1, 1, GRID);
  const grid = gpu.stack(gpu.meshgrid([line, line]), -1);

  const rng = gpu.rng(1);
  const shapes = [[2, HIDDEN], HIDDEN, [HIDDEN, HIDDEN], HIDDEN, HIDDEN];
  const spreads = [2, 1, 0.2, 0.2, 0.2];
  const state = {
    places: home.copy(),
    weights: shapes.map((shape, n) => rng.normal(shape).multiply(spreads[n]!)),
    means: shapes.map((shape) => gpu.zeros(shape)),
    squares: shapes.map((shape) => gpu.zeros(shape)),
    losses: gpu.full(SIDE, Math.LN2),
  };

  /** One step of Adam. */
  function learn({ places, weights, means, squares, losses }: typeof state): void {
    const [value, gradients] = value_and_grad(loss)(weights, places, sides);
    for (const [n, weight] of weights.entries()) {
      const mean = approach(means[n]!, gradients[n]!, 0.1);
      const square = approach(squares[n]!, gradients[n]!.square(), 0.01);
      const change = mean.divide(square.sqrt().add(0.001)).multiply(0.02);
      weight.assign("...", weight.subtract(change));
    }
    losses.assign("...", gpu.concat([losses.slice("1:"), value.reshape(1)]));
  }

  function picture({ places, weights, losses }: typeof state): NDArray {
    const belief = score(weights, grid).divide(2).tanh().divide(2).zoom(ZOOM, 1);
    const [columns, rows] = cell(places).unstack(1);
    const marks = gpu.zeros([SIDE, SIDE]).assign([rows!, columns!], sides);
    const dots = marks.maximum_filter(5).add(marks.minimum_filter(5));
    const heights = cell(losses.multiply(-0.5).add(0.97));
    const curve = gpu.arange(SIDE).reshape([SIDE, 1]).equal(heights);
    return curve.where(1.5, dots.equal(0).where(belief, dots));
  }

  // The gradient is traced once, with the rest.
  const step = gpu.prepare([state, POINTER], (now, { x, y, dx, dy }) => {
    // The points near the pointer go with it, and then drift home.
    const offset = now.places.subtract(gpu.stack([x, y]));
    const grip = offset.square().sum(1, { keepdims: true }).multiply(-40).exp();
    now.places.assign("...", now.places.add(grip.multiply(gpu.stack([dx, dy]))));
    approach(now.places, home, 0.02);
    learn(now);
    return picture(now);
  });

  return {
    state,
    step,
    frame(pointer) {
      step.run(state, pointer).draw(canvas, { range: [-1, 1.5], colors: COLORS });
    },
  };
};
