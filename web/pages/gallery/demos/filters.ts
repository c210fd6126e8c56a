// A drifting, speckled picture under four image filters, which meet at the pointer:
// none and a blur above, edges and a median below.

import type { NDArray } from "wgarray";
import { POINTER, type Start } from "../demo.js";

const N = 320;
/** The rows and the columns. Each colour, along the last axis, is filtered apart. */
const axes = [0, 1];

export const start: Start = (gpu, canvas) => {
  const line = gpu.linspace(-1, 1, N);
  const [down, across] = [line.reshape([N, 1, 1]), line.reshape([1, N, 1])];
  const hues = gpu.array([0, 0.9, 2.1]);
  const noise = gpu.rng(1).uniform([N, N, 1]);

  /** Bands of flat colour, with one pixel in twelve turned black or white. */
  function picture(seconds: NDArray): NDArray {
    const wave = (a: NDArray, count: number, speed: number) =>
      a.multiply(count).add(seconds.multiply(speed));
    const bend = wave(across, 3, 1.1)
      .sin()
      .add(wave(down, 4, -0.7).cos());
    const bands = wave(across.hypot(down), 5, -2).add(bend).floor();
    const colors = bands.multiply(0.9).add(hues).sin().multiply(0.4).add(0.5);
    return noise.less(1 / 12).where(noise.multiply(12).round(), colors);
  }

  const step = gpu.prepare([POINTER, 0], ({ x, y }, seconds) => {
    const image = picture(seconds);
    const blurred = image.gaussian_filter(2.5, { axes });
    const median = image.median_filter(3, { axes });
    const edges = median.sobel(0, { axes }).hypot(median.sobel(1, { axes }));

    const left = across.less(x);
    const [above, below] = [left.where(image, blurred), left.where(edges, median)];
    return down.less(y).where(above, below);
  });

  return { step, frame: (pointer, seconds) => step.run(pointer, seconds).draw(canvas) };
};
