import { Device } from "../dist/index.js";
import { element, showError } from "../pages/page.js";
import { FRAME, timeFrame } from "./frame.js";
import * as jax from "./libraries/jax.js";
import * as tfjs from "./libraries/tfjs.js";
import * as wgarray from "./libraries/wgarray.js";
import type { Library } from "./library.js";
import { race, type Result } from "./race.js";
import { cells, summarize } from "./report.js";
import { type RowName, ROWS } from "./rows.js";

const query = new URLSearchParams(location.search);

function size(name: string, usual: number): number {
  const side = Number(query.get(name) ?? usual);
  if (Number.isInteger(side) && side >= 8 && side <= 8192) return side;
  throw new RangeError(`${name} must be a whole number from 8 to 8192`);
}

function show([head, ...body]: string[][]): void {
  const line = (tag: string, texts: string[]) => {
    const row = document.createElement("tr");
    for (const text of texts) row.appendChild(document.createElement(tag)).textContent = text;
    return row;
  };
  element("table").replaceChildren(line("th", head!), ...body.map((texts) => line("td", texts)));
}

/** Names the adapter on the page, and says whether it is a software one. */
async function inspect(): Promise<boolean> {
  // Each library opens a device of its own.
  using gpu = await Device.request();
  const { vendor = "", architecture = "", description } = gpu.webgpu.adapterInfo ?? {};
  element("adapter").textContent = description || `${vendor} ${architecture}`;
  return gpu.tuning === "cpu";
}

async function start(): Promise<void> {
  const software = await inspect();
  const sizes = {
    side: size("side", software ? 2048 : 4096),
    matmul: size("matmul", software ? 512 : 2048),
  };
  const only = query.get("only") ?? "";
  const names = (Object.keys(ROWS) as RowName[]).filter((name) => name.includes(only));
  const hasFrame = FRAME.includes(only);
  if (!names.length && !hasFrame) throw new RangeError(`no row has “${only}” in its name`);

  const libraries: Library[] = [await wgarray.open(), await jax.open(), await tfjs.open()];
  const results: Result[] = [];
  for (const name of names) {
    element("status").textContent = `Running ${name} (${results.length + 1} of ${names.length})`;
    results.push(await race(name, sizes, libraries));
    show(cells(summarize(libraries, results)));
  }

  if (hasFrame) element("status").textContent = `Running ${FRAME}`;
  const frame = hasFrame ? await timeFrame() : undefined;
  element("frame").textContent = frame?.text ?? "";

  const adapter = element("adapter").textContent;
  const report = {
    adapter,
    browser: navigator.userAgent,
    sizes,
    frame,
    ...summarize(libraries, results),
  };
  const json = new Blob([JSON.stringify(report, null, 2)], { type: "application/json" });
  Object.assign(element("json"), { href: URL.createObjectURL(json), hidden: false });
  element("status").textContent = libraries.map((x) => `${x.name} ${x.version}`).join(", ");
}

start().catch((error) => showError(String(error)));
