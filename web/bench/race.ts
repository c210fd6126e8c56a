// Times one row in every library, by one method.

import type { Library } from "./library.js";
import { input, type Row, type RowName, ROWS, type Sizes } from "./rows.js";

/** The best time and all of them, or else why there is none. */
export type Outcome = { ms: number; runs: number[] } | { excluded: string };

const SLOW_MS = 3000;
const ROW_MS = 2000;
const [MIN_ROUNDS, MAX_ROUNDS] = [3, 30];
const SAMPLES = 32;

const count = (shape: number[]) => shape.reduce((a, b) => a * b);

/** A row's inputs at some size, and a check of its results. */
function pose(name: RowName, sizes: Sizes) {
  const row: Row = ROWS[name];
  const shapes = row.shapes(sizes);
  const values = shapes.map((shape, seed) => input(count(shape), seed));
  const n = shapes[0]![0]!;
  const length = row.length(n);
  // Steps of the golden ratio line up with no row, column or tile.
  const spread = Array.from({ length: SAMPLES }, (_, k) => Math.floor(k * 0.618034 * length));
  const samples = [...new Set([...spread.map((i) => i % length), length - 1])].map(
    (i) => [i, row.expected(i, n, values[0]!, values[1]!, values[2]!)] as const,
  );

  function check(result: ArrayLike<number>): void {
    if (result.length !== length) throw new Error(`wrong: ${result.length} results of ${length}`);
    for (const [i, expected] of samples) {
      const tolerance = row.tolerance?.(expected) ?? Math.abs(expected) / 1000;
      const found = Number(result[i]);
      if (Math.abs(found - expected) <= tolerance) continue;
      throw new Error(`wrong: ${found} for ${expected} at ${i}`);
    }
  }
  const slowMs = row.slowMs ?? SLOW_MS;
  return { name, shapes, values, check, slowMs, elements: values[0]!.length };
}

/** One library at work on one problem. Its first failure ends its part. */
class Entry {
  #inputs?: unknown[];
  #runs: number[] = [];
  #excluded?: string;

  constructor(
    readonly library: Library,
    readonly problem: ReturnType<typeof pose>,
    excluded?: string,
  ) {
    this.#excluded = excluded;
  }

  get outcome(): Outcome {
    if (this.#excluded) return { excluded: this.#excluded };
    return { ms: Math.min(...this.#runs), runs: this.#runs };
  }

  /** Runs once: to be timed, or else to have the result read and checked. */
  async run(purpose: "time" | "check"): Promise<void> {
    if (this.#excluded) return;
    const { library } = this;
    const { name, shapes, values, check } = this.problem;
    const formula = library.formulas[name];
    let result;
    try {
      if (!formula) throw new Error("lacks the operation");
      this.#inputs ??= shapes.map((shape, k) => library.upload(values[k]!, shape));
      const start = performance.now();
      result = await library.run(formula, this.#inputs as [unknown, unknown, unknown]);
      // The libraries' own waits differ, so the same one stops every clock.
      await library.device.queue.onSubmittedWorkDone();
      if (purpose === "time") this.#runs.push(performance.now() - start);
      else check(await library.read(result));
    } catch (error) {
      this.#excluded = (error instanceof Error && error.message) || String(error);
    }
    if (result) library.dispose(result);
  }

  /** Drops out if the work, `growth` times over, takes too long. */
  limit(growth: number): void {
    const ms = Math.min(...this.#runs);
    if (this.#excluded || ms * growth <= this.problem.slowMs) return;
    const share = growth > 1 ? ` for 1/${Math.round(growth)} of the elements` : "";
    this.#excluded = `too slow: ${(ms / 1000).toFixed(2)} s${share}`;
  }

  dispose(): void {
    for (const array of this.#inputs ?? []) this.library.dispose(array);
  }
}

export async function race(name: RowName, sizes: Sizes, libraries: Library[]) {
  const full = pose(name, sizes);
  const small = pose(name, {
    side: Math.ceil(sizes.side / 4),
    matmul: Math.ceil(sizes.matmul / 4),
  });

  const entries: Entry[] = [];
  for (const library of libraries) {
    // Submitted work cannot be cancelled, so a small trial finds what would take too long.
    const trial = new Entry(library, small);
    await trial.run("check");
    for (let k = 0; k < 2; k++) await trial.run("time");
    trial.limit(full.elements / small.elements);
    trial.dispose();

    const { outcome } = trial;
    const entry = new Entry(library, full, "excluded" in outcome ? outcome.excluded : undefined);
    // This also compiles the kernels.
    await entry.run("check");
    entries.push(entry);
  }

  const end = performance.now() + ROW_MS;
  for (let k = 0; k < MIN_ROUNDS || (k < MAX_ROUNDS && performance.now() < end); k++) {
    // Each takes its turn at going first.
    for (const turn of entries.keys()) await entries[(turn + k) % entries.length]!.run("time");
    if (k > 0) for (const entry of entries) entry.limit(1);
  }
  for (const entry of entries) {
    // A device that was lost on the way would have finished everything at once.
    await entry.run("check");
    entry.dispose();
  }
  return { name, shape: full.shapes[0]!, outcomes: entries.map((entry) => entry.outcome) };
}

export type Result = Awaited<ReturnType<typeof race>>;
