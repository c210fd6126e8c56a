// Opening a device: with no bundler, in Deno, where there is no WebGPU, and again after a loss.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";

import { colorsAt, crashGpu, launch, serve, visit, WEB } from "./browser.js";
import { ENGINE_NAMES } from "./engines.js";

const PACKAGE = pathToFileURL(`${WEB}dist/index.js`);
const [, MANUAL_PAGE] = readFileSync(`${WEB}../docs/browser.md`, "utf8").match(
  /```html\n(.*?)```/s,
);

let browser, server;
before(async () => {
  const html = `<link rel="icon" href="data:,">${MANUAL_PAGE.replace("node_modules/wgarray/", "")}`;
  const plain = (_, response) => response.setHeader("content-type", "text/html").end(html);
  [browser, server] = await Promise.all([launch(), serve(WEB, { "/plain": plain })]);
});
after(() => Promise.all([browser.close(), server.close()]));

async function open(t, url, prepare) {
  const page = await visit(browser, url, prepare);
  t.after(() => page.close().then(() => assert.deepEqual(page.complaints, [])));
  return page;
}

const refusal = () => Device.request().then(String, (error) => error.message);

/** Prints a sum, or else the reason why no device opened. */
const SCRIPT = `import { Device } from "${PACKAGE}";
  const sum = (gpu) => gpu.arange(101).sum().item().finally(() => gpu.dispose());
  console.log(await Device.request().then(sum, (error) => error.message));`;

function run(program, args, { env = {}, prelude = "", script = SCRIPT } = {}) {
  const options = { input: prelude + script, encoding: "utf8", timeout: 120_000, stdio: "pipe" };
  const all = { ...process.env, DENO_NO_UPDATE_CHECK: "1", NO_COLOR: "1", ...env };
  return execFileSync(program, [...args, "-"], { ...options, env: all });
}

const deno = (options) =>
  run(process.env.DENO, ["run", "--no-config", "--no-prompt", `--allow-read=${WEB}dist`], options);

test("the manual's page runs from a script tag, with no bundler", async (t) => {
  const page = await open(t, `${server.url}/plain`);
  await page.waitForSelector("canvas[width]");
  const [centre, corner] = await colorsAt(page.locator("canvas"), [
    [0.5, 0.5],
    [0, 0],
  ]);
  assert.deepEqual(
    [centre, corner],
    [
      [0, 0, 0],
      [255, 255, 255],
    ],
  );
});

if (ENGINE_NAMES.includes("deno")) {
  test("Deno runs the package from disk, and says what it lacks", () => {
    assert.equal(deno(), "5050\n");
    assert.match(deno({ prelude: "delete Navigator.prototype.gpu;" }), /pass --unstable-webgpu/);
    const env = { DENO_WEBGPU_BACKEND: "vulkan", VK_ICD_FILENAMES: `${WEB}no-such-driver.json` };
    assert.match(deno({ env }), /^no GPU adapter found .* Install your GPU's driver/);
  });

  test("Deno's console shows an array by its dtype and shape", () => {
    const script = `import { Device } from "${PACKAGE}";
    const gpu = await Device.request();
    console.log({ x: gpu.zeros([2, 3]) });
    gpu.dispose();`;
    assert.equal(deno({ script }), "{ x: NDArray(float32, [2, 3]) }\n");
  });
}

test("Node.js is told where the package runs", () => {
  assert.match(run(process.execPath, ["--input-type=module"]), /in a browser or in Deno/);
});

test("each reason for having no WebGPU has its own advice", async (t) => {
  const blank = `${server.url}/blank`;
  const old = await open(t, blank, () => delete Navigator.prototype.gpu);
  assert.match(await old.evaluate(refusal), /offers no WebGPU\)\. Use a current Chrome/);

  const blocked = await open(
    t,
    blank,
    () => void (navigator.gpu.requestAdapter = async () => null),
  );
  assert.match(await blocked.evaluate(refusal), /has no GPU to use\)\. Turn on .* acceleration/);

  // A `data:` page is no secure context, like one that comes over plain HTTP.
  const insecure = await open(t, "data:text/html,");
  await insecure.evaluate(
    async (source) => {
      const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
      Object.assign(window, await import(url));
    },
    readFileSync(PACKAGE, "utf8"),
  );
  assert.match(await insecure.evaluate(refusal), /an insecure page\)\. Serve the page over HTTPS/);
});

test("after a crash of the GPU process all work fails, and a new device takes the canvas", async (t) => {
  const page = await visit(browser, `${server.url}/blank`);
  t.after(() => page.close());
  await page.evaluate(async () => {
    document.body.innerHTML = '<canvas style="width: 50px; height: 50px"></canvas>';
    window.canvas = document.querySelector("canvas");
    window.gpu = await Device.request();
    window.x = gpu.ones([1, 1]).eval();
    x.draw(canvas);
    await gpu.sync();
  });
  await crashGpu(browser);
  const [reason, errors] = await page.evaluate(async () => {
    const lost = await gpu.webgpu.lost;
    const uses = [() => x.read(), () => x.draw(canvas), () => gpu.check(), () => gpu.sync()];
    const outcomes = await Promise.allSettled(uses.map(async (use) => use()));
    gpu.dispose();
    window.gpu = await Device.request();
    gpu.array([[[0, 1, 0.2]]]).draw(canvas);
    await gpu.sync();
    return [lost.reason, outcomes.map((outcome) => outcome.reason?.message)];
  });
  assert.equal(reason, "unknown");
  for (const error of errors) assert.match(error, /^the device failed: it was lost/);
  assert.deepEqual(await colorsAt(page.locator("canvas"), [[0.5, 0.5]]), [[0, 255, 51]]);
});
