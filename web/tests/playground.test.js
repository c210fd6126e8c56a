// Drives the built playground. Screenshots go to target/screenshots.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { colorsAt, launch, serve, shoot, visit, WEB } from "./browser.js";

let browser, server;
before(async () => ([browser, server] = await Promise.all([launch(), serve(`${WEB}site`)])));
after(() => Promise.all([browser.close(), server.close()]));

const settled = (page) => page.waitForSelector("[data-state=shown], [data-state=failed]");

async function open(t) {
  const page = await visit(browser, server.url);
  t.after(() => page.close().then(() => assert.deepEqual(page.complaints, [])));
  await settled(page);
  return page;
}

async function enter(page, formula) {
  await page.fill("#formula", formula);
  await settled(page);
}

test("every example shows a result, its kernels and its time", async (t) => {
  const page = await open(t);
  assert.equal(await page.textContent("#kernel-count"), "1", "as the first example claims");
  const buttons = await page.locator("#examples button").all();
  assert.ok(buttons.length >= 5);
  for (const button of buttons) {
    await button.click();
    await settled(page);
    assert.equal(await page.textContent("#error"), "");
    assert.match(await page.textContent("#wgsl"), /@compute/);
    assert.match(await page.textContent("#time"), /^\d+\.\d ms$/);
    if (await page.isVisible("#picture")) {
      const points = Array.from({ length: 20 }, (_, n) => [0.1 + n * 0.04, 0.2 + n * 0.023]);
      const colors = new Set((await colorsAt(page.locator("#picture"), points)).map(String));
      assert.ok(colors.size >= 4, await button.textContent());
    }
    await shoot(page, (await button.textContent()).toLowerCase().replaceAll(" ", "-"));
  }
});

test("an edited formula gives its picture or its numbers", async (t) => {
  const page = await open(t);
  await enter(page, "stack([x > 0, y > 0, x < -9], axis=-1)");
  const corners = [
    [0.2, 0.2],
    [0.8, 0.2],
    [0.2, 0.8],
    [0.8, 0.8],
  ];
  assert.deepEqual(await colorsAt(page.locator("#picture"), corners), [
    [0, 255, 0],
    [255, 255, 0],
    [0, 0, 0],
    [255, 0, 0],
  ]);
  assert.equal(await page.textContent("#shape"), "bool [512, 512, 3]");

  await enter(
    page,
    "a = np.arange(6).reshape((2, -1))  # comment\n-a.T[::-1, 1] ** 2 + 7 // 2 * 2.0",
  );
  assert.equal(await page.textContent("#numbers"), "[-19. -10.  -3.]");
  assert.equal(await page.textContent("#kernel-count"), "1");
  assert.match(await page.textContent("#wgsl"), /square_i32/);

  await enter(
    page,
    "import numpy as np\nn = 4\na, b = meshgrid([array([1, 2]) & 1, arange(n * 2)])\n(a + b)[: n // 2, 0] * 10**-1",
  );
  assert.equal(await page.textContent("#numbers"), "[0.1 0.2]");
});

test("grad gives slopes, through names, at any order and in what was computed", async (t) => {
  const page = await open(t);
  for (const [formula, numbers] of [
    ["a = array([1.0, 2.0])\nb = a ** 3\ngrad(2 * b, a)", "[ 6. 24.]"],
    ["a = array([1.0, 2.0])\nslope = grad(a ** 3, a)\ngrad(slope, a)", "[ 6. 12.]"],
    ["a = 3.0\nu = 2 * a\nda, du = grad(u * u, a, u)\nstack([da, du])", "[24. 12.]"],
    ["a = array([3.0])\nu = 2 * a\ngrad(grad(u * u, a), u)", "[4.]"],
    ["a = array([3.0])\nold = a * a\na = a + 1\ngrad(old * a, a)", "[9.]"],
    ["grad(x * x * y, x)[0, ::511]", "[-2.  2.]"],
  ]) {
    await enter(page, formula);
    assert.equal(await page.textContent("#error"), "");
    assert.equal(await page.textContent("#numbers"), numbers, formula);
  }
});

test("a lost or failed device is replaced at a press, and the formula stays", async (t) => {
  const page = await open(t);
  await enter(page, "arange(4) * 3");
  async function reopen(message) {
    await page.waitForSelector("#reopen");
    assert.match(await page.textContent("#error"), message);
    await page.click("#reopen");
  }
  async function assertRecovered(numbers) {
    await page.waitForSelector(`#result:not(.stale) #numbers:text-is("${numbers}")`);
    assert.equal(await page.isVisible("#trouble"), false);
  }

  await page.evaluate(() => {
    gpu.webgpu.destroy();
    navigator.gpu.requestAdapter = async () => (delete navigator.gpu.requestAdapter, null);
  });
  await page.fill("#formula", "arange(4) * 2");
  await shoot(page, "lost");
  await reopen(/^The GPU device was lost/);
  await reopen(/^no GPU adapter found/);
  await assertRecovered("[0 2 4 6]");

  // WebGPU does not count this device as lost, but its arrays can no longer be trusted.
  await page.evaluate(() => {
    const buffer = gpu.webgpu.createBuffer({ size: 4, usage: GPUBufferUsage.COPY_SRC });
    buffer.destroy();
    gpu.array_from_buffer(buffer, 1, "int32");
  });
  // A frame that is still running may meet the failure first, and then no edit starts a run.
  await page.fill("#formula", "arange(4)");
  await reopen(/^The GPU device was lost: the device failed/);
  await assertRecovered("[0 1 2 3]");
});

test("mistakes are named by line, and the user's text stays text", async (t) => {
  const page = await open(t);
  const markup = "<img src=x onerror=alert(1)>";
  for (const [formula, message] of [
    ["a = x\na + q", /^Line 2: “q” has no value/],
    ["x +", /^Line 1: expected a value, but found the end of the line/],
    ["x[:5] + y[:7]", /cannot broadcast shape \[5, 512\] with \[7, 512\]/],
    ["-0.5 < x < 0.5", /do not chain/],
    ["dispose()", /there is no function “dispose”/],
    ["nonzero(x)", /“nonzero” waits for the device/],
    ["grad(x * y, 2 * x)", /grad takes a formula and then names/],
    ["n = arange(3)\ngrad(n * 0.5, n)", /^Line 2: grad: .*int32/],
    ["(".repeat(5000), /nested more than 100 deep/],
    ["", /write a formula/],
    [`x.astype("${markup}")`, new RegExp(markup.replaceAll(/[()]/g, "."))],
  ]) {
    await enter(page, formula);
    assert.match(await page.textContent("#error"), message);
  }
  assert.equal(await page.locator("main img").count(), 0);
  await shoot(page, "error");
});

test("without WebGPU the page says what to do", async () => {
  const page = await visit(browser, server.url, () => delete Navigator.prototype.gpu);
  await page.waitForSelector("#unsupported");
  assert.match(await page.textContent("#cause"), /offers no WebGPU/);
  assert.equal(await page.isVisible("#playground"), false);
  assert.deepEqual(page.complaints, []);
  await shoot(page, "unsupported");
});
