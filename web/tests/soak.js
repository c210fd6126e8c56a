// `scripts/web soak [MINUTES [FPS]]`: plays all the gallery's demos at once, and fails if memory grows.
// Each demo has a browser of its own, so that the GPU process is its alone.

import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

import { launch, serve, visit, watchWasm, WEB } from "./browser.js";

const [minutes = 10, fps = 1] = process.argv.slice(2).map(Number);
if (!(minutes > 0 && fps > 0)) throw new Error("usage: scripts/web soak [MINUTES [FPS]]");

const DEMOS = readdirSync(`${WEB}pages/gallery/demos`).map((file) => file.replace(/\.ts$/, ""));
const SAMPLES = 20;
/** Frames before the clock starts, in which the demo compiles and fills its pool. */
const WARM_UP = 20;
/** The KiB by which each measure may grow. Compiled code joins the heap, and allocators keep pages. */
const ALLOWED = { heap: 256, wasm: 0, buffers: 0, "GPU process": 4096 };

/** Runs in the page: slows its frames, and follows all its buffers. */
function instrument(pause) {
  const request = requestAnimationFrame;
  window.requestAnimationFrame = (callback) => setTimeout(() => request(callback), pause);

  // A buffer that is left to the garbage collector counts as growth.
  window.bufferBytes = 0;
  const [{ createBuffer }, { destroy }] = [GPUDevice.prototype, GPUBuffer.prototype];
  const alive = new WeakSet();
  GPUDevice.prototype.createBuffer = function (descriptor) {
    const buffer = createBuffer.call(this, descriptor);
    alive.add(buffer);
    window.bufferBytes += buffer.size;
    return buffer;
  };
  GPUBuffer.prototype.destroy = function () {
    if (alive.delete(this)) window.bufferBytes -= this.size;
    destroy.call(this);
  };
}

/** The page's frames so far. A demo that has stopped is an error. */
async function frames(page) {
  const [count, error] = await page.evaluate(() =>
    ["frames", "error"].map((id) => document.getElementById(id).textContent),
  );
  if (error || page.complaints.length > 0) throw new Error([error, ...page.complaints].join("\n"));
  return Number(count);
}

/** Plays a demo, and samples its memory in KiB. */
async function soak(browser, url) {
  const viewport = { width: 240, height: 360 };
  const script = `(${watchWasm})(); (${instrument})(${1000 / fps});`;
  const page = await visit(browser, url, script, { viewport });
  const [system, tab] = [
    await browser.newBrowserCDPSession(),
    await page.context().newCDPSession(page),
  ];

  async function sample() {
    // The resident size comes first, since a collection frees what the page's garbage holds there.
    const { processInfo } = await system.send("SystemInfo.getProcessInfo");
    const { id } = processInfo.find(({ type }) => type === "GPU");
    const resident = Number(execFileSync("ps", ["-o", "rss=", "-p", String(id)]));
    await tab.send("HeapProfiler.collectGarbage");
    const { usedSize } = await tab.send("Runtime.getHeapUsage");
    const [wasm, buffers] = await page.evaluate(() => [wasmMemory.buffer.byteLength, bufferBytes]);
    return {
      heap: usedSize / 1024,
      wasm: wasm / 1024,
      buffers: buffers / 1024,
      "GPU process": resident,
      frames: await frames(page),
      seconds: processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, 0),
    };
  }

  while ((await frames(page)) < WARM_UP) await sleep(1000);
  const samples = [await sample()];
  while (samples.length <= SAMPLES) {
    await sleep((minutes * 60_000) / SAMPLES);
    samples.push(await sample());
  }
  return samples;
}

/** Prints each measure's median in the first and the last quarter of a run. Returns those that grew. */
function judge(demo, samples) {
  const median = (part, name) =>
    part.map((one) => one[name]).toSorted((a, b) => a - b)[part.length >> 1];
  const quarters = [samples.slice(0, SAMPLES / 4), samples.slice(-SAMPLES / 4)];
  const gain = (name) => samples.at(-1)[name] - samples[0][name];
  const cores = gain("seconds") / (minutes * 60);
  console.log(`${demo}: ${gain("frames")} frames on ${cores.toFixed(2)} cores`);
  const faults = gain("frames") > 0 ? [] : [`${demo}: no frames`];
  for (const [name, allowed] of Object.entries(ALLOWED)) {
    const [early, late] = quarters.map((part) => Math.round(median(part, name)));
    console.log(`  ${name.padEnd(12)} ${`${early}`.padStart(8)} → ${`${late}`.padStart(8)} KiB`);
    if (late - early > allowed) faults.push(`${demo}: ${name} grew by ${late - early} KiB`);
  }
  return faults;
}

const server = await serve(`${WEB}site`);
const browsers = [];
try {
  while (browsers.length < DEMOS.length) browsers.push(await launch());
  const runs = DEMOS.map((demo, n) => soak(browsers[n], `${server.url}/gallery.html#${demo}`));
  const faults = (await Promise.all(runs)).flatMap((samples, n) => judge(DEMOS[n], samples));
  for (const fault of faults) console.error(`error: ${fault}`);
  process.exitCode = faults.length > 0 ? 1 : 0;
} finally {
  await Promise.all([server.close(), ...browsers.map((browser) => browser.close())]);
}
