// Gives each test of a file a fresh page, in which `gpu` is an open device.

import assert from "node:assert/strict";
import { after, afterEach, before, beforeEach } from "node:test";

import { launch, serve, visit, watchWasm } from "./browser.js";

export let page;
let browser, server;
before(async () => ([browser, server] = await Promise.all([launch(), serve()])));
after(() => Promise.all([browser.close(), server.close()]));

beforeEach(async () => {
  page = await visit(browser, `${server.url}/blank`, () => {
    window.refusal = async (work) => {
      try {
        return `accepted: ${await work()}`;
      } catch (error) {
        return error instanceof Error ? error.message : `not an Error: ${error}`;
      }
    };
  });
  await page.evaluate(watchWasm);
  await page.evaluate(async () => void (window.gpu = await Device.request()));
});
afterEach(async () => {
  await page.close();
  assert.deepEqual(page.complaints, []);
});

/** Asserts that each function, run in the page, fails with a message that matches. */
export async function assertRefused(...cases) {
  for (const [work, message] of cases)
    assert.match(await page.evaluate(`refusal(${work})`), message);
}
