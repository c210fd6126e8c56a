// Runs in a browser or in Deno: evaluates what `engines.js` sends, with the package's exports as globals.

import * as wgarray from "/dist/index.js";

Object.assign(globalThis, wgarray);

globalThis.load = (path) => import(path);

const complaints = [];
// A panic shows only in the console, and may leave a promise unsettled.
const panic = new Promise((_, reject) => {
  console.error = (...parts) => reject(new Error(parts.join(" ")));
});

/** Opens a device whose uncaptured errors fail the evaluation. */
globalThis.openDevice = async (options) => {
  const gpu = await wgarray.Device.request(options);
  gpu.webgpu.addEventListener("uncapturederror", ({ error }) => complaints.push(error.message));
  return gpu;
};

for (let reply = {}; ;) {
  const body = JSON.stringify({ ...reply, complaints: complaints.splice(0) });
  const asked = fetch(new URL("/next", import.meta.url), { method: "POST", body });
  // If the tests have been killed, the engine ends too.
  const next = await asked.catch(() => close());
  const { code, argument } = await next.json();
  try {
    reply = { value: await Promise.race([panic, new Function(`return ${code}`)()(argument)]) };
  } catch (error) {
    complaints.push(`${error}\n${error.stack}`);
    reply = {};
  }
}
