// The gallery: plays the demo that the address names, beside its source. To add one, put a file that
// exports `start` in `demos`, and a link with the file's name in `gallery.html`.

import type { Device } from "wgarray";

import { element, highlighted, inBytes, nextFrame, showError, reducedMotion } from "../page.js";
import { withDevice, type Session } from "../session.js";
import type { Demo, Start } from "./demo.js";
import { trackPointer } from "./pointer.js";

const FRAME_MS = 1000 / 60;
const DEMOS = import.meta.glob<Start>("./demos/*.ts", { eager: true, import: "start" });
const SOURCES = import.meta.glob<string>("./demos/*.ts", {
  eager: true,
  import: "default",
  query: "?raw",
});

const canvas = element<HTMLCanvasElement>("picture");
const links = [...element("demos").querySelectorAll("a")];
const pointerAt = trackPointer(canvas);

let paused = false;
/** Frames to run although paused. */
let steps = 0;
/** Ends the loop's sleep while it is paused. */
let wake = (): void => {};

function pause(on: boolean): void {
  paused = on;
  steps = 0;
  element("pause").textContent = on ? "Play" : "Pause";
  element("step").hidden = !on;
  wake();
}

function step(): void {
  if (paused) steps++;
  wake();
}

function chosen(): HTMLAnchorElement {
  return links.find(({ hash }) => hash === location.hash) ?? (links[0] as HTMLAnchorElement);
}

/** Shows the source of a link's demo, and returns the demo. */
function show(link: HTMLAnchorElement): Start {
  const file = `${link.hash.slice(1)}.ts`;
  for (const other of links) other.ariaCurrent = other === link ? "true" : null;
  canvas.ariaLabel = link.text;
  element("file").textContent = file;
  element("code").replaceChildren(...highlighted(SOURCES[`./demos/${file}`] as string));
  element("code").scrollTo(0, 0);
  element("frames").textContent = "0";
  element("time").textContent = "Compiling…";
  for (const id of ["kernel-count", "bytes"]) element(id).textContent = "–";
  showError("");
  return DEMOS[`./demos/${file}`] as Start;
}

/** Runs one frame until the GPU is idle, so that frames cannot pile up on a slow device. */
async function frame(gpu: Device, demo: Demo, n: number): Promise<void> {
  const [start, before, seconds] = [performance.now(), gpu.stats(), (n * FRAME_MS) / 1000];
  gpu.scope(() => demo.frame(pointerAt(seconds), seconds));
  await gpu.sync();
  const { dispatches, bytes_live } = gpu.stats();
  element("frames").textContent = String(n + 1);
  element("time").textContent = `${(performance.now() - start).toFixed(1)} ms`;
  element("kernel-count").textContent = String(dispatches - before.dispatches);
  element("bytes").textContent = inBytes(bytes_live);
}

const sleep = (): Promise<void> => new Promise((resolve) => (wake = resolve));

/** Runs a link's demo while it is `current`. */
async function play(gpu: Device, link: HTMLAnchorElement, current: () => boolean): Promise<void> {
  const start = show(link);
  const demo = await gpu.scope(() => start(gpu, canvas));
  Object.assign(window, { demo });
  steps = 1;
  try {
    for (let n = 0, due = 0; current();) {
      if (paused && steps === 0) {
        await sleep();
        continue;
      }
      const now = await nextFrame();
      // A display faster than 60 Hz must not hurry the demo.
      if (now < due) continue;
      due = Math.max(due + FRAME_MS, now + FRAME_MS / 2);
      steps = Math.max(steps - 1, 0);
      await frame(gpu, demo, n++);
    }
  } finally {
    for (const kept of [demo.step, ...Object.values(demo.state ?? {}).flat()]) kept.dispose();
  }
}

function listen(signal: AbortSignal): void {
  function press(event: KeyboardEvent): void {
    if (event.key === ".") step();
    if (event.key !== " ") return;
    event.preventDefault();
    pause(!paused);
  }
  reducedMotion.addEventListener("change", () => pause(reducedMotion.matches), { signal });
  addEventListener("hashchange", () => wake(), { signal });
  element("pause").addEventListener("click", () => pause(!paused), { signal });
  element("step").addEventListener("click", step, { signal });
  canvas.addEventListener("keydown", press, { signal });
  signal.addEventListener("abort", () => wake());
}

async function run({ gpu, signal, report }: Session): Promise<void> {
  listen(signal);
  pause(reducedMotion.matches);
  while (!signal.aborted) {
    const link = chosen();
    const current = (): boolean => !signal.aborted && chosen() === link;
    try {
      await play(gpu, link, current);
    } catch (error) {
      element("time").textContent = "–";
      report(`The demo stopped: ${(error as Error).message}`);
      while (current()) await sleep();
    }
  }
}

void withDevice(run);
