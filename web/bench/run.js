// Runs the built page in headless Chromium, prints its table and saves its JSON.
// An argument is the page's query, such as "side=512&only=sum".

import { launch, serve, visit, WEB } from "../tests/browser.js";

const OUT = `${WEB}../target/bench`;

const server = await serve(`${OUT}/site`);
const browser = await launch();
try {
  const page = await visit(browser, `${server.url}/?${process.argv[2] ?? ""}`);
  const end = page.locator("#json:not([hidden]), #error:not(:empty)");
  await end.waitFor({ timeout: 900_000 });
  for (const complaint of new Set(page.complaints)) console.error(complaint);
  if ((await end.getAttribute("id")) !== "json") throw new Error(await end.textContent());

  const [head = [], ...body] = await page
    .locator("tr")
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
  const rule = head.map((_, k) => (k ? "---:" : "---"));
  const escape = (text) => text.replace(/[*|]/g, "\\$&").replace(/\s+/g, " ");
  console.log(`${await page.textContent("#status")} on ${await page.textContent("#adapter")}\n`);
  const table = body.length ? [head, rule, ...body] : [];
  for (const row of table) console.log(`| ${row.map(escape).join(" | ")} |`);
  console.log(`\n${await page.textContent("#frame")}`);

  const [download] = await Promise.all([page.waitForEvent("download"), end.click()]);
  await download.saveAs(`${OUT}/browser.json`);
  // A peer may fail a row, but wgarray may not.
  if (body.slice(0, -1).some(([, , ms]) => Number.isNaN(Number(ms)))) process.exitCode = 1;
} finally {
  await browser.close();
  server.close();
}
