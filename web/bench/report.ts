// Ratios and their means, as data and as the cells of a table.

import type { Library } from "./library.js";
import type { Outcome, Result } from "./race.js";

/** Above 1, wgarray is ahead. */
const ratio = (ours: Outcome, theirs: Outcome) =>
  "ms" in ours && "ms" in theirs ? theirs.ms / ours.ms : undefined;

/** The first library is wgarray. */
export function summarize(libraries: Library[], results: Result[]) {
  const rows = results.map(({ name, shape, outcomes }) => ({
    name,
    shape,
    results: outcomes.map((outcome, k) => ({
      library: libraries[k]!.name,
      ...outcome,
      ratio: k ? ratio(outcomes[0]!, outcome) : undefined,
    })),
  }));
  const means = libraries.slice(1).map(({ name }, k) => {
    const ratios = rows.flatMap((row) => row.results[k + 1]!.ratio ?? []);
    const logs = ratios.reduce((total, x) => total + Math.log(x), 0);
    const mean = ratios.length ? Math.exp(logs / ratios.length) : undefined;
    return { library: name, ratio: mean, rows: ratios.length };
  });
  return { libraries: libraries.map(({ name, version }) => ({ name, version })), rows, means };
}

const times = (x?: number) => (x === undefined ? "–" : `${x.toFixed(2)}×`);

export function cells({ libraries, rows, means }: ReturnType<typeof summarize>): string[][] {
  return [
    [
      "Work",
      "Shape",
      ...libraries.map(({ name }) => `${name}, ms`),
      ...means.map(({ library }) => `${library} ÷ wgarray`),
    ],
    ...rows.map(({ name, shape, results }) => [
      name,
      shape.join("×"),
      ...results.map((result) => ("ms" in result ? result.ms.toFixed(1) : result.excluded)),
      ...results.slice(1).map((result) => times(result.ratio)),
    ]),
    [
      "Geometric mean",
      "",
      ...libraries.map(() => ""),
      ...means.map((mean) => `${times(mean.ratio)} (${mean.rows} of ${rows.length} rows)`),
    ],
  ];
}
