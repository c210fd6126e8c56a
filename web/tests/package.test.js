// Installs the output of `npm pack` in a fresh Vite project, with the manual's examples.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { launch, serve, visit, WEB } from "./browser.js";

/** Writes each of the manual's examples as a module, and returns the names of the files. */
function writeExamples(project) {
  const root = join(WEB, "..");
  const docs = readdirSync(join(root, "docs")).map((name) => `docs/${name}`);
  const pages = ["README.md", "web/README.md", ...docs.filter((name) => name.endsWith(".md"))];
  return pages.flatMap((page) => {
    const text = readFileSync(join(root, page), "utf8");
    return Array.from(
      text.matchAll(/^```(?:js|ts|javascript|typescript)\n(.*?)^```/gms),
      (block) => {
        const line = text.slice(0, block.index).split("\n").length;
        const name = `${page.replace("/", "-")}-${line}.ts`;
        writeFileSync(join(project, name), `import "./given";\n${block[1]}`);
        return name;
      },
    );
  });
}

test("the packed package type-checks, and runs under Vite's server and from its build", async (t) => {
  const project = mkdtempSync(join(tmpdir(), "wgarray-"));
  const run = (command, ...args) => execFileSync(command, args, { cwd: project, encoding: "utf8" });
  const cleanups = [() => rmSync(project, { recursive: true })];
  t.after(() => cleanups.reduceRight((done, cleanup) => done.then(cleanup), Promise.resolve()));

  cpSync(`${WEB}tests/consumer`, project, { recursive: true });
  const examples = writeExamples(project);
  assert.notDeepEqual(examples, []);
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  const { vite, typescript } = JSON.parse(readFileSync(`${WEB}package.json`)).devDependencies;
  const packed = run("npm", "pack", "--silent", WEB).trim();
  run(
    "npm",
    "install",
    "--silent",
    "--no-audit",
    "--prefer-offline",
    `./${packed}`,
    `vite@${vite}`,
    `typescript@${typescript}`,
  );
  run(
    "npx",
    "tsc",
    "--noEmit",
    "--declaration",
    "--strict",
    "--target",
    "es2022",
    "--module",
    "preserve",
    "main.ts",
    ...examples,
  );
  run("npx", "vite", "build");

  const { createServer } = await import(join(project, "node_modules/vite/dist/node/index.js"));
  const live = await createServer({
    root: project,
    logLevel: "error",
    server: { host: "127.0.0.1" },
  });
  const [browser, built] = await Promise.all([
    launch(),
    serve(join(project, "dist")),
    live.listen(),
  ]);
  cleanups.push(() => Promise.all([browser.close(), built.close(), live.close()]));
  for (const url of [built.url, live.resolvedUrls.local[0]]) {
    const page = await visit(browser, url);
    assert.equal(await page.textContent("output"), "0.375,0.625 after true");
    assert.deepEqual(page.complaints, []);
  }
  for (const example of examples) {
    await t.test(`${example} runs`, async () => {
      const page = await visit(browser, `${live.resolvedUrls.local[0]}given.html`);
      await page.evaluate(`import("/${example}").then(() => gpu.sync())`);
      await page.close();
      assert.deepEqual(page.complaints, []);
    });
  }
});
