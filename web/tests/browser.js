// Headless Chromium on a page served from localhost.

import { createServer } from "node:http";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";
import sirv from "sirv";

export const WEB = fileURLToPath(new URL("..", import.meta.url));

const FLAGS = [
  "--enable-unsafe-webgpu",
  // A canvas needs these three.
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
  "--js-flags=--expose-gc",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

const BLANK = `<!doctype html><link rel="icon" href="data:,">
<script type="module">
  import * as wgarray from "/dist/index.js";
  Object.assign(window, wgarray);
</script>`;

export function launch() {
  // Chromium hangs on lavapipe, and brings its own software driver.
  const { VK_ICD_FILENAMES: _, ...env } = process.env;
  const executablePath = process.env.CHROMIUM;
  if (!executablePath) throw new Error("set CHROMIUM, or run `scripts/test web`");
  return chromium.launch({ executablePath, args: FLAGS, env, timeout: 60_000 });
}

/** Serves `folder`. At `/blank` is a page with the package's exports as globals. */
export async function serve(folder = WEB, routes = {}) {
  const files = sirv(folder, { dev: true });
  const blank = (_, response) => response.setHeader("content-type", "text/html").end(BLANK);
  const server = createServer(
    (request, response) =>
      ({ "/blank": blank, ...routes })[request.url]?.(request, response) ??
      files(request, response),
  );
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, close };
}

/** Opens a page, and gathers its errors and warnings in `page.complaints`. */
export async function visit(browser, url, prepare = () => {}, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1360, height: 860 }, ...options });
  page.setDefaultTimeout(60_000);
  page.complaints = [];
  page.on("pageerror", (error) => page.complaints.push(String(error)));
  page.on("console", (message) => {
    if (["error", "warning"].includes(message.type())) page.complaints.push(message.text());
  });
  await page.addInitScript(prepare);
  await page.goto(url);
  return page;
}

/** Crashes the browser's GPU process, which loses its devices as a driver's reset would. */
export async function crashGpu(browser) {
  const session = await browser.newBrowserCDPSession();
  await session.send("Browser.crashGpuProcess");
  await session.detach();
}

/** Runs in a page before its scripts, and keeps the module's memory as `wasmMemory`. */
export function watchWasm() {
  const instantiate = WebAssembly.instantiateStreaming;
  WebAssembly.instantiateStreaming = async (...args) => {
    const loaded = await instantiate(...args);
    window.wasmMemory = loaded.instance.exports.memory;
    return loaded;
  };
}

export const shoot = (page, name) =>
  page.screenshot({ path: `${WEB}../target/screenshots/${name}.png` });

/** The colours of an element's screenshot, at points given as fractions of its sides. */
export async function colorsAt(locator, points) {
  const png = (await locator.screenshot()).toString("base64");
  return locator.page().evaluate(
    async ([data, fractions]) => {
      const image = await createImageBitmap(new Blob([Uint8Array.fromBase64(data)]));
      const context = new OffscreenCanvas(image.width, image.height).getContext("2d", {
        willReadFrequently: true,
      });
      context.drawImage(image, 0, 0);
      const at = ([x, y]) => context.getImageData(x * image.width, y * image.height, 1, 1);
      return fractions.map((point) => Array.from(at(point).data.subarray(0, 3)));
    },
    [png, points],
  );
}
