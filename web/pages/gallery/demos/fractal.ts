// The Julia set of z² + c, where the pointer chooses c.
// A loop that ends early is no array formula, so it is a kernel of our own.

import type { Start } from "../demo.js";

const [SIDE, STEPS] = [640, 200];
const COLORS = [0x070818, 0x27206b, 0x6b2a91, 0xc23d7d, 0xf7775a, 0xfdc56b, 0xfff8dc];

export const start: Start = async (gpu, canvas) => {
  const escapeTime = await gpu.elementwise_kernel({
    name: "escape_time",
    signature: "x: f32, y: f32, re: f32, im: f32 -> time: f32",
    body: `
      var z = vec2(x, y);
      var n = 0;
      while (n < ${STEPS} && dot(z, z) < 256.0) {
        z = vec2(z.x * z.x - z.y * z.y + re, 2.0 * z.x * z.y + im);
        n++;
      }
      // How far z overshot smooths the bands between whole steps.
      let overshoot = log2(log2(max(dot(z, z), 256.0)) / 8.0);
      time = f32(n) - overshoot;`,
  });

  // The axis is computed once. The kernel and the square root fuse into one launch.
  const step = gpu.prepare([0, 0], (re, im) => {
    const axis = gpu.linspace(-1.5, 1.5, SIDE);
    return escapeTime.call(axis, axis.slice(":", null), re, im).sqrt();
  });

  return {
    step,
    frame({ x, y }) {
      // The richest sets have c near the rim of the Mandelbrot set's cardioid.
      // x goes along that rim, and y away from it.
      const [turn, r] = [2.3 + 0.6 * x, 1.04 + 0.035 * y];
      const re = (r * Math.cos(turn)) / 2 - (r * r * Math.cos(2 * turn)) / 4;
      const im = (r * Math.sin(turn)) / 2 - (r * r * Math.sin(2 * turn)) / 4;
      step.run(re, im).draw(canvas, { range: [1.5, 14], colors: COLORS });
    },
  };
};
