// The playground: runs the editor's formula after each edit, and on every frame if it uses the time `t`.

import type { Device } from "wgarray";

import { choices, element, nextFrame, showError, reducedMotion } from "../page.js";
import { withDevice, type Session } from "../session.js";
import { evaluate } from "./evaluate.js";
import { EXAMPLES } from "./examples.js";
import { FormulaError, parse, type Statement } from "./formula.js";
import { showKernels, showResult } from "./view.js";

const TYPING_PAUSE_MS = 200;

const editor = element<HTMLTextAreaElement>("formula");

/** Counts edits, so that a run can tell that it is out of date. */
let edits = 0;

/** Computes and shows one frame, and times it from building the formula until the GPU is idle. */
async function frame(
  gpu: Device,
  statements: Statement[],
  seconds: number,
  current: () => boolean,
): Promise<void> {
  await gpu.sync();
  const start = performance.now();
  const result = gpu.scope(() => evaluate(gpu, statements, seconds));
  try {
    result.eval();
    await gpu.sync();
    if (!current()) return;
    const elapsed = performance.now() - start;
    await gpu.scope(() => showResult(result));
    element("time").textContent = `${elapsed.toFixed(1)} ms`;
  } finally {
    result.dispose();
  }
}

async function run({ gpu, signal, report }: Session): Promise<void> {
  if (signal.aborted) return;
  const [edit, source] = [++edits, editor.value];
  const current = (): boolean => edit === edits && !signal.aborted;
  document.body.dataset.state = "running";
  try {
    const statements = parse(source);
    showKernels(gpu.scope(() => evaluate(gpu, statements, 0).explain()));
    showError("");
    // The first frame compiles, so the time comes from the second.
    for (let n = 0; n < 2 && current(); n++) await frame(gpu, statements, 0, current);
    if (current()) document.body.dataset.state = "shown";

    const moves = /\bt\b/.test(source.replaceAll(/#.*/g, "")) && !reducedMotion.matches;
    for (const start = performance.now(); moves;) {
      const now = await nextFrame();
      if (!current()) break;
      await frame(gpu, statements, (now - start) / 1000, current);
    }
  } catch (error) {
    if (!current()) return;
    const line =
      error instanceof FormulaError ? `Line ${source.slice(0, error.at).split("\n").length}: ` : "";
    report(line + (error as Error).message);
    document.body.dataset.state = "failed";
  }
}

/** The session of the newest device. The editor outlives each, and keeps its text. */
let session: Session | undefined;

function update(): void {
  if (session) void run(session);
}

let typing = 0;
editor.addEventListener("input", () => {
  document.body.dataset.state = "typing";
  for (const button of element("examples").children) button.ariaPressed = "false";
  clearTimeout(typing);
  typing = setTimeout(update, TYPING_PAUSE_MS);
});
choices("examples", Object.keys(EXAMPLES), (n) => {
  editor.value = Object.values(EXAMPLES)[n] ?? "";
  update();
});

void withDevice((opened) => {
  session = opened;
  update();
});
