// Passes the NumPy suite's requests to the engine that the argument names, and its replies back.

import { createInterface } from "node:readline";

import { start } from "../engines.js";

const { WGARRAY_TUNING, WGARRAY_LIMITS, WGARRAY_MATH, WGARRAY_MAX_BINDING } = process.env;
const options = {
  tuning: WGARRAY_TUNING || undefined,
  webgpu_limits: WGARRAY_LIMITS === "webgpu",
  fast_math: WGARRAY_MATH === "fast",
  max_binding: WGARRAY_MAX_BINDING ? Number(WGARRAY_MAX_BINDING) : undefined,
};

const engine = await start(process.argv[2] ?? "chromium");
try {
  const description = await engine.evaluate(async (given) => {
    const gpu = await openDevice(given);
    const { answer } = await load("/tests/numpy/answer.js");
    globalThis.respond = (request) => answer(gpu, request);
    const { architecture, description } = gpu.webgpu.adapterInfo;
    const name = navigator.userAgent.match(/(Chrome|Firefox|Deno)\/[\d.]+/)[0];
    return `${name}, ${architecture || description || "an unnamed adapter"}, ${gpu.tuning} tuning`;
  }, options);
  console.error(description);

  for await (const request of createInterface({ input: process.stdin })) {
    console.log(JSON.stringify(await engine.evaluate((text) => respond(text), request)));
  }
} finally {
  await engine.close();
}
