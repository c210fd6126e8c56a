// Drives the built gallery, mostly paused and frame by frame. Screenshots go to target/screenshots.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, before, test } from "node:test";

import { colorsAt, launch, serve, shoot, visit, WEB } from "./browser.js";

let browser, server;
before(async () => ([browser, server] = await Promise.all([launch(), serve(`${WEB}site`)])));
after(() => Promise.all([browser.close(), server.close()]));

/** The centres of a 48×48 grid of squares. */
const POINTS = Array.from({ length: 48 * 48 }, (_, n) =>
  [n % 48, Math.floor(n / 48)].map((index) => (index + 0.5) / 48),
);

const sum = (values) => values.reduce((a, b) => a + b, 0);
const picture = (page, points = POINTS) => colorsAt(page.locator("#picture"), points);
const differ = (a, b) => a.some((channel, n) => Math.abs(channel - b[n]) > 6);
const changed = (a, b) => a.filter((color, n) => differ(color, b[n])).length / a.length;
const frames = async (page) => Number(await page.textContent("#frames"));
const stats = (page) => page.evaluate(() => gpu.stats());

/** Where the light is, from 0 at the left to 1 at the right. */
const centre = (colors) =>
  sum(colors.map((color, n) => sum(color) * POINTS[n][0])) / sum(colors.flat());

async function reach(page, count) {
  await page.waitForFunction((n) => {
    const text = (id) => document.getElementById(id)?.textContent;
    return Number(text("frames")) >= n || text("error");
  }, count);
  assert.equal(await page.textContent("#error"), "");
}

/** Lets the display refresh ten times. */
const linger = (page) =>
  page.evaluate(async () => {
    for (let n = 0; n < 10; n++) await new Promise(requestAnimationFrame);
  });

async function open(t, path, options) {
  const watchReads = () => {
    const { mapAsync } = GPUBuffer.prototype;
    window.largestRead = 0;
    GPUBuffer.prototype.mapAsync = function (mode, offset = 0, size = this.size - offset) {
      largestRead = Math.max(largestRead, size);
      return mapAsync.call(this, mode, offset, size);
    };
  };
  const url = `${server.url}/${path}`;
  const page = await visit(browser, url, watchReads, { reducedMotion: "reduce", ...options });
  t.after(() => page.close().then(() => assert.deepEqual(page.complaints, [])));
  await reach(page, 1);
  return page;
}

async function step(page, count) {
  const goal = (await frames(page)) + count;
  await page.$eval("#step", (button, n) => Array.from({ length: n }, () => button.click()), count);
  await reach(page, goal);
}

async function choose(page, name) {
  await page.click(`a[href="#${name}"]`);
  await page.waitForSelector(`a[href="#${name}"][aria-current]`);
  await reach(page, 1);
}

/** Goes to the fractal, which keeps only its axis of 640 floats. */
async function assertLeavesNothing(page) {
  await choose(page, "fractal");
  assert.equal((await stats(page)).bytes_live, 640 * 4);
}

async function point(page, x, y) {
  const { width, height } = await page.locator("#picture").boundingBox();
  await page.hover("#picture", { position: { x: x * width, y: y * height } });
}

/** Steps a demo on, and checks all that the demos have in common. */
async function checkRun(page, name, count) {
  const source = await readFile(`${WEB}pages/gallery/demos/${name}.ts`, "utf8");
  assert.equal(await page.textContent("#code"), source);
  const first = await picture(page);
  assert.ok(new Set(first.map(String)).size > 20, "the first frame has structure");

  await step(page, 2);
  const warm = await stats(page);
  await step(page, count - 2);
  const now = await stats(page);
  for (const counter of ["compiles", "buffers_created", "bytes_live"])
    assert.equal(now[counter], warm[counter], counter);
  const kernels = Number(await page.textContent("#kernel-count"));
  assert.ok(kernels > 0);
  assert.equal(now.dispatches - warm.dispatches, (count - 2) * kernels);
  // After indexing by arrays, `sync` reads the small record of bad indices.
  const read = await page.evaluate(() => largestRead);
  assert.ok(read < 1 << 14, `${read} bytes were read back`);
  assert.match(await page.textContent("#time"), /^\d+\.\d ms$/);

  const last = await picture(page);
  assert.ok(changed(first, last) > 0.05, "the picture moves");
  await shoot(page, `gallery-${name}`);
  return last;
}

for (const [name, count] of Object.entries({ smoke: 10, particles: 32 })) {
  test(`${name}: the picture moves, leans to the pointer, and leaves nothing behind`, async (t) => {
    const page = await open(t, `gallery.html#${name}`);
    await point(page, 0.15, 0.5);
    const left = centre(await checkRun(page, name, count));

    await assertLeavesNothing(page);

    // The same frames again, so only the pointer makes a difference.
    await choose(page, name);
    await point(page, 0.85, 0.5);
    await step(page, count);
    const right = centre(await picture(page));
    assert.ok(right - left > 0.005, `the light's centre went from ${left} to ${right}`);
  });
}

test("learning: the loss falls, and the pointer drags points", async (t) => {
  const page = await open(t, "gallery.html#learning");
  const read = (name) => page.evaluate((key) => demo.state[key].tolist(), name);
  await point(page, 0.02, 0.02);
  await checkRun(page, "learning", 44);
  const losses = await read("losses");
  const [first, last] = [losses.at(-45), losses.at(-1)];
  assert.ok(first > 0.6 && last < 0.3, `the loss went from ${first} to ${last}`);

  const home = (await read("places")).flat();
  await point(page, 0.5, 0.5);
  await step(page, 6);
  const places = (await read("places")).flat();
  assert.ok(
    places.some((place, n) => place - home[n] > 0.1),
    "a point has gone along",
  );

  await assertLeavesNothing(page);
});

/** The share of a patch's points that are nearly white, as only an unfiltered speck is. */
async function specks(page, from, to, y) {
  const points = Array.from({ length: 600 }, (_, n) => [
    from + ((to - from) * (n % 60)) / 60,
    y + Math.floor(n / 60) / 100,
  ]);
  const colors = await picture(page, points);
  return colors.filter((color) => Math.min(...color) > 200).length / colors.length;
}

test("filters: the blur and the median remove the specks, on their side of the pointer", async (t) => {
  const page = await open(t, "gallery.html#filters");
  await point(page, 0.25, 0.5);
  await checkRun(page, "filters", 8);
  assert.equal(await specks(page, 0.35, 0.65, 0.2), 0, "blurred");
  assert.ok((await specks(page, 0.35, 0.65, 0.7)) < 0.004, "the median");

  await point(page, 0.75, 0.5);
  await step(page, 8);
  assert.ok((await specks(page, 0.35, 0.65, 0.2)) > 0.004, "unfiltered");
  const edges = await picture(
    page,
    POINTS.filter(([x, y]) => x < 0.7 && y > 0.55),
  );
  const dark = edges.filter((color) => sum(color) < 30).length / edges.length;
  assert.ok(dark > 0.6 && dark < 0.99, `${dark} of the edges' picture is dark`);

  await assertLeavesNothing(page);
});

/** The colour of the fractal at a point of the canvas, for a pointer from -1 to 1. */
function julia(point, [across, down]) {
  const colors = [0x070818, 0x27206b, 0x6b2a91, 0xc23d7d, 0xf7775a, 0xfdc56b, 0xfff8dc];
  const [turn, r] = [2.3 + 0.6 * across, 1.04 + 0.035 * down];
  const [re, im] = [Math.cos, Math.sin].map((f) => (r * f(turn)) / 2 - (r * r * f(2 * turn)) / 4);
  let [x, y] = point.map((fraction) => 3 * fraction - 1.5);
  let n = 0;
  for (; n < 200 && Math.hypot(x, y) < 16; n++) [x, y] = [x * x - y * y + re, 2 * x * y + im];
  const time = n - Math.log2(Math.log2(Math.max(Math.hypot(x, y), 16)) / 4);
  const at = Math.min(Math.max((Math.sqrt(time) - 1.5) / 12.5, 0), 1) * 6;
  const [low, high] = [Math.floor(at), Math.ceil(at)].map((index) => colors[index]);
  const channel = (color, bit) => (color >> bit) & 255;
  return [16, 8, 0].map(
    (bit) => channel(low, bit) * (1 - (at % 1)) + channel(high, bit) * (at % 1),
  );
}

/** Compares the points at which the colour is steady within a pixel or two. */
async function assertJulia(page, pointer) {
  const steady = POINTS.filter(([x, y]) =>
    [-0.003, 0.003].every((dx) =>
      [-0.003, 0.003].every(
        (dy) => !differ(julia([x, y], pointer), julia([x + dx, y + dy], pointer)),
      ),
    ),
  ).filter((point) => sum(julia(point, pointer)) > 120);
  assert.ok(steady.length > 100, `${steady.length} points`);
  const wrong = changed(
    await picture(page, steady),
    steady.map((point) => julia(point, pointer)),
  );
  assert.ok(wrong < 0.02, `${wrong} of the points are wrong`);
}

test("fractal: the picture is the Julia set that the mouse or the keys choose", async (t) => {
  const page = await open(t, "gallery.html#fractal");
  await assertJulia(page, [0, 0]);
  await point(page, 0.25, 0.75);
  await checkRun(page, "fractal", 14);
  await assertJulia(page, [-0.5, 0.5]);

  for (let n = 0; n < 12; n++) await page.press("#picture", "ArrowRight");
  for (let n = 0; n < 14; n++) await page.keyboard.press(".");
  await reach(page, 29);
  await assertJulia(page, [0.7, 0.5]);
});

test("on a phone the page fits, and a finger steers", async (t) => {
  const viewport = { width: 360, height: 740 };
  const page = await open(t, "gallery.html#fractal", { viewport, hasTouch: true });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), viewport.width);
  const { x, y, width, height } = await page.locator("#picture").boundingBox();
  assert.ok(width > 280);
  const touchPoints = [{ x: x + 0.9 * width, y: y + 0.5 * height }];
  const session = await page.context().newCDPSession(page);
  await session.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints });
  await step(page, 14);
  await assertJulia(page, [0.8, 0]);
  await shoot(page, "gallery-phone");
});

test("it plays unless paused, waits for the device, and goes on with a new one", async (t) => {
  const page = await open(t, "gallery.html#fractal");
  await linger(page);
  assert.equal(await frames(page), 1, "reduced motion starts it paused");
  await page.press("#picture", "Space");
  await reach(page, 3);

  // A device that does not finish a frame is given no other.
  await page.evaluate(
    () =>
      new Promise((stalled) => {
        gpu.webgpu.queue.onSubmittedWorkDone = () =>
          new Promise((finish) => {
            delete gpu.webgpu.queue.onSubmittedWorkDone;
            window.finish = finish;
            stalled();
          });
      }),
  );
  const { dispatches } = await stats(page);
  await linger(page);
  assert.equal((await stats(page)).dispatches, dispatches);
  await page.click("#pause");
  await page.evaluate(() => finish());
  await linger(page);
  assert.equal((await stats(page)).dispatches, dispatches, "Pause stops it");

  await page.evaluate(() => gpu.webgpu.destroy());
  assert.match(await page.textContent("#error:not(:empty)"), /^The GPU device was lost/);
  await shoot(page, "gallery-lost");
  await page.mouse.move(0, 0);
  await page.click("#reopen");
  await page.waitForSelector("#trouble", { state: "hidden" });
  await reach(page, 1);
  await assertJulia(page, [0, 0]);
  await step(page, 1);
  await linger(page);
  assert.equal(await frames(page), 2, "the controls of the lost device are gone");
});

test("the pages link to each other, and an unknown hash plays the first demo", async (t) => {
  const page = await open(t, "gallery.html#nothing", { reducedMotion: "no-preference" });
  assert.equal(await page.textContent("#file"), "smoke.ts");
  await reach(page, 2);
  await page.click("text=Playground");
  await page.waitForSelector("#formula");
  await page.click("text=Gallery");
  await page.waitForSelector("#demos");
});

test("without WebGPU the gallery says what to do", async () => {
  const page = await visit(
    browser,
    `${server.url}/gallery.html`,
    () => delete Navigator.prototype.gpu,
  );
  assert.match(await page.textContent("#cause"), /offers no WebGPU/);
  assert.equal(await page.isVisible("#gallery"), false);
  assert.deepEqual(page.complaints, []);
});
