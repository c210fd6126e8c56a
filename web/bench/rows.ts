// The work to be timed: its inputs, and what the host says that the results are.

/** The sides of the square matrices. */
export interface Sizes {
  side: number;
  matmul: number;
}

export interface Row {
  shapes(sizes: Sizes): number[][];
  /** The number of results. `n` is the length of the first input's first axis. */
  length(n: number): number;
  expected(i: number, n: number, a: Float32Array, b: Float32Array, c: Float32Array): number;
  /** The error allowed in a result; by default, a thousandth of it. */
  tolerance?(expected: number): number;
  /** How long one run may take before its library drops out, if longer than usual. */
  slowMs?: number;
}

export const STEPS = 1000;
export const EPSILON = 1e-5;

const square = (n: number) => [n, n];
const matrices = (count: number) => (sizes: Sizes) => Array(count).fill(square(sizes.side));
const factored = ({ matmul }: Sizes) => [square(Math.min(Math.ceil(matmul / 2), 256))];
const rowAt = (a: Float32Array, n: number, i: number) => a.subarray(i - (i % n)).subarray(0, n);

function sum(count: number, term: (k: number) => number): number {
  let total = 0;
  for (let k = 0; k < count; k++) total += term(k);
  return total;
}

export const ROWS = {
  "a*b+c": {
    shapes: matrices(3),
    length: (n) => n * n,
    expected: (i, _, a, b, c) => a[i]! * b[i]! + c[i]!,
  },
  "sin, exp, sqrt and log chain": {
    shapes: matrices(1),
    length: (n) => n * n,
    expected(i, _, a) {
      const x = a[i]!;
      return Math.sin(x) * Math.exp(-x * x) + Math.sqrt(x) * Math.log(x + 1);
    },
    // WGSL bounds only the absolute error of `sin`.
    tolerance: () => 1e-3,
  },
  sum: {
    shapes: matrices(1),
    length: () => 1,
    expected: (_, n, a) => sum(n * n, (k) => a[k]!),
  },
  "sum(a*b)": {
    shapes: matrices(2),
    length: () => 1,
    expected: (_, n, a, b) => sum(n * n, (k) => a[k]! * b[k]!),
  },
  "row sums": {
    shapes: matrices(1),
    length: (n) => n,
    expected: (i, n, a) => sum(n, (k) => a[i * n + k]!),
  },
  "column sums": {
    shapes: matrices(1),
    length: (n) => n,
    expected: (i, n, a) => sum(n, (k) => a[k * n + i]!),
  },
  argmax: {
    shapes: matrices(1),
    length: () => 1,
    expected: (_i, _n, a) => a.reduce((best, x, k) => (x > a[best]! ? k : best), 0),
    tolerance: () => 0,
  },
  "transposed copy": {
    shapes: matrices(1),
    length: (n) => n * n,
    expected: (i, n, a) => a[(i % n) * n + Math.floor(i / n)]!,
    tolerance: () => 0,
  },
  "row softmax": {
    shapes: matrices(1),
    length: (n) => n * n,
    expected(i, n, a) {
      const row = rowAt(a, n, i);
      return Math.exp(a[i]!) / sum(n, (k) => Math.exp(row[k]!));
    },
  },
  "layer norm": {
    shapes: ({ side }) => [square(side), [side], [side]],
    length: (n) => n * n,
    expected(i, n, a, gain, bias) {
      const row = rowAt(a, n, i);
      const mean = sum(n, (k) => row[k]!) / n;
      const variance = sum(n, (k) => (row[k]! - mean) ** 2) / n;
      return ((a[i]! - mean) / Math.sqrt(variance + EPSILON)) * gain[i % n]! + bias[i % n]!;
    },
    tolerance: () => 1e-3,
  },
  matmul: {
    shapes: ({ matmul }) => [square(matmul), square(matmul)],
    length: (n) => n * n,
    expected: (i, n, a, b) => sum(n, (k) => a[i - (i % n) + k]! * b[k * n + (i % n)]!),
  },
  // Each of these two multiplies its factors together again. `eigh` takes a + aᵀ.
  eigh: {
    shapes: factored,
    length: (n) => n * n,
    expected: (i, n, a) => a[i]! + a[(i % n) * n + Math.floor(i / n)]!,
    tolerance: () => 1e-2,
    slowMs: 60_000,
  },
  svd: {
    shapes: factored,
    length: (n) => n * n,
    expected: (i, _, a) => a[i]!,
    tolerance: () => 1e-2,
    slowMs: 60_000,
  },
  "cumulative sum": {
    shapes: ({ side }) => [[side * side]],
    length: (n) => n,
    expected: (i, _, a) => sum(i + 1, (k) => a[k]!),
  },
  "1,000 steps of x*0.5+t": {
    shapes: () => [[64]],
    length: (n) => n,
    expected(i, _, a) {
      let x = a[i]!;
      for (let t = 0; t < STEPS; t++) x = x * 0.5 + t;
      return x;
    },
    tolerance: () => 1e-2,
  },
} satisfies Record<string, Row>;

export type RowName = keyof typeof ROWS;

/** Repeatable values in [0, 1), and one above, so that `argmax` has one answer. */
export function input(length: number, seed: number): Float32Array<ArrayBuffer> {
  const values = new Float32Array(length);
  for (let i = 0, state = seed; i < length; i++) {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    values[i] = (state >>> 8) / 2 ** 24;
  }
  values[Math.floor(length * 0.7)] = 1.5;
  return values;
}
