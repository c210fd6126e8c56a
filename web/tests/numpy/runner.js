// Passes the NumPy suite's requests to a page, and its replies back. They go by HTTP, because
// some are too large for the browser's debugging pipe.

import { createInterface } from "node:readline";
import { buffer } from "node:stream/consumers";

import { launch, serve, visit, WEB } from "../browser.js";

const { WGARRAY_TUNING, WGARRAY_LIMITS, WGARRAY_MATH, WGARRAY_MAX_BINDING } = process.env;
const options = {
  tuning: WGARRAY_TUNING || undefined,
  webgpu_limits: WGARRAY_LIMITS === "webgpu",
  fast_math: WGARRAY_MATH === "fast",
  max_binding: WGARRAY_MAX_BINDING ? Number(WGARRAY_MAX_BINDING) : undefined,
};

let request, reply;
const server = await serve(WEB, {
  "/request": (_, response) => response.end(request),
  "/reply": async (post, response) => {
    reply = await buffer(post);
    response.end();
  },
});
const browser = await launch();
try {
  const page = await visit(browser, `${server.url}/blank`);
  const adapter = await page.evaluate(async (given) => {
    window.gpu = await window.Device.request(given);
    window.answer = (await import("/tests/numpy/answer.js")).answer;
    return `${window.gpu.webgpu.adapterInfo.architecture}, ${window.gpu.tuning} tuning`;
  }, options);
  console.error(`Chromium ${browser.version()}, ${adapter}`);

  for await (request of createInterface({ input: process.stdin })) {
    await page.evaluate(async () => {
      const answer = await window.answer(window.gpu, await (await fetch("/request")).text());
      await fetch("/reply", { method: "POST", body: JSON.stringify(answer) });
    });
    if (page.complaints.length > 0) throw new Error(page.complaints.join("\n"));
    process.stdout.write(reply);
    process.stdout.write("\n");
  }
} finally {
  await browser.close();
  server.close();
}
