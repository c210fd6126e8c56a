// Browsers that lack parts of today's WebGPU and JavaScript, made by hiding those parts in Chromium.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { launch, serve, visit } from "./browser.js";

let browser, server;
before(async () => ([browser, server] = await Promise.all([launch(), serve()])));
after(() => Promise.all([browser.close(), server.close()]));

/** Hides some limits, and refuses a request for one of them as the WebGPU standard says to. */
function hideLimits() {
  const stages = ["Vertex", "Fragment"];
  const hidden = [
    ...stages.flatMap((at) => [`maxStorageBuffersIn${at}Stage`, `maxStorageTexturesIn${at}Stage`]),
    "maxBindGroupsPlusVertexBuffers",
  ];
  for (const name of hidden) delete GPUSupportedLimits.prototype[name];
  const request = GPUAdapter.prototype.requestDevice;
  GPUAdapter.prototype.requestDevice = async function (descriptor) {
    const unknown = hidden.find((name) => descriptor?.requiredLimits?.[name] !== undefined);
    if (unknown) throw new DOMException(`The limit ${unknown} is not recognized`, "OperationError");
    return request.call(this, descriptor);
  };
}

function hideTheRest() {
  delete GPU.prototype.wgslLanguageFeatures;
  delete GPUAdapter.prototype.info;
  delete GPUDevice.prototype.adapterInfo;
  delete window.Float16Array;
  const symbols = Symbol;
  window.Symbol = new Proxy(symbols.bind(), {
    get: (_, name) => (name === "dispose" ? undefined : symbols[name]),
  });
}

async function inOlderBrowser(hiders, work) {
  const script = hiders.map((hide) => `(${hide})();`).join("");
  const page = await visit(browser, `${server.url}/blank`, script);
  const result = await page.evaluate(work);
  await page.close();
  assert.deepEqual(page.complaints, []);
  return result;
}

test("a device opens with the best of the limits that the browser knows", async () => {
  const [refusal, best, ...devices] = await inOlderBrowser([hideLimits], async () => {
    const adapter = await navigator.gpu.requestAdapter();
    const requiredLimits = { maxStorageBuffersInVertexStage: 0 };
    const results = [await adapter.requestDevice({ requiredLimits }).catch(({ name }) => name)];
    results.push(adapter.limits.maxBufferSize);
    for (const webgpu_limits of [false, true]) {
      const gpu = await Device.request({ webgpu_limits });
      results.push([gpu.webgpu.limits.maxBufferSize, await gpu.arange(5).sum().item()]);
    }
    return results;
  });
  assert.equal(refusal, "OperationError");
  assert.deepEqual(devices, [
    [best, 10],
    [256 << 20, 10],
  ]);
});

test("opening leaves the page's objects as they were, at every moment that the page runs", async () => {
  const changes = await inOlderBrowser([hideLimits], async () => {
    // The page has wrappers of its own, as a debugging tool would, and one of them is on the adapter.
    const owners = [window, navigator.gpu, GPU.prototype, GPUAdapter.prototype];
    const state = (owner) =>
      Object.entries(Object.getOwnPropertyDescriptors(owner)).flatMap(([name, descriptor]) => [
        name,
        ...Object.values(descriptor),
      ]);
    const original = new Map();
    const request = navigator.gpu.requestAdapter.bind(navigator.gpu);
    navigator.gpu.requestAdapter = async (options) => {
      const adapter = await request(options);
      adapter.requestDevice = adapter.requestDevice.bind(adapter);
      original.set(adapter, state(adapter));
      return adapter;
    };
    for (const owner of owners) original.set(owner, state(owner));
    const same = (a, b) => a.length === b.length && a.every((part, n) => Object.is(part, b[n]));
    const changed = () =>
      [...original].filter(([owner, was]) => !same(was, state(owner))).map(([owner]) => `${owner}`);
    const found = [];
    const timer = setInterval(() => found.push(...changed()));
    const devices = await Promise.all([Device.request(), Device.request()]);
    clearInterval(timer);
    return [...found, ...changed(), ...devices.flatMap((gpu) => Object.keys(gpu.webgpu))];
  });
  assert.deepEqual(changes, []);
});

test("arrays work with no adapter info, WGSL features, Float16Array or Symbol.dispose", async () => {
  const results = await inOlderBrowser([hideLimits, hideTheRest], async () => {
    const gpu = await Device.request();
    const halves = gpu.array(new Float32Array([0.5, 1.5]), "float16");
    const total = gpu.arange(1000).sum();
    const found = [
      gpu.webgpu.features.has("subgroups"),
      await total.item(),
      await halves.multiply(2).astype("float32").tolist(),
      await halves.read().catch((error) => error.message),
    ];
    total[Symbol.for("Symbol.dispose")]();
    return found;
  });
  const advice = 'this browser has no Float16Array; go through "float32"';
  assert.deepEqual(results, [false, 499_500, [1, 3], advice]);
});
