// The forms that arguments and reports take.

import type { DType } from "./generated/operations.js";
import type { NDArray } from "./ndarray.js";
import type { Complex, Float } from "./scalars.js";

/** A plain number. One that is whole counts as an integer, unless `float` marks it. */
export type Scalar = number | bigint | boolean | Float | Complex;
/** An array or a plain number. */
export type Operand = NDArray | Scalar;
/** One integer, or a list of them. */
export type Ints = number | readonly number[];
/** `null` is all axes. A negative axis counts from the end. */
export type Axes = Ints | null;
/** The length of each axis, or of the only one. */
export type Shape = Ints;
/** One width, a `[before, after]` pair, or a pair for each axis. */
export type PadWidths = Ints | readonly (readonly [number, number])[];
/** Which direction of a Fourier transform is divided by its length; "ortho" is both, by the root. */
export type Norm = "backward" | "ortho" | "forward";
/** Which results of a convolution to keep. */
export type Overlap = "full" | "same" | "valid";
/** What padding holds, as in NumPy. */
export type PadMode = "constant" | "edge" | "wrap" | "reflect" | "symmetric";

/**
 * A position, `null` for a new axis, an array of positions, a mask, a boolean, or Python's text for
 * some parts: `"1:-1, ::2, ..."`.
 */
export type IndexPart = number | boolean | string | NDArray | null;
/** What Python has between square brackets. */
export type Index = IndexPart | readonly IndexPart[];

/** Counters since the device was opened, and the memory that it holds now. */
export interface Stats {
  /** Kernels launched. */
  dispatches: number;
  /** Block copies between arrays, which need no kernel. */
  copies: number;
  /** Copies for the host, each of which a result waits for. A large array takes several. */
  reads: number;
  /** Batches of commands handed to the device. */
  submissions: number;
  /** Pipelines compiled. */
  compiles: number;
  /** Launches whose pipeline was in the cache. */
  cache_hits: number;
  /** Pipelines dropped from the cache to make room. */
  cache_evictions: number;
  /** Buffers asked of the browser because the pool had none to fit. */
  buffers_created: number;
  /** Bytes in buffers that arrays use. */
  bytes_live: number;
  /** Bytes in idle buffers kept for reuse. */
  bytes_pooled: number;
}

/** A set of dtypes, by its name in the Array API standard. */
export type DTypeKind =
  | "bool"
  | "signed integer"
  | "unsigned integer"
  | "integral"
  | "real floating"
  | "complex floating"
  | "numeric";

/** The limits of an integer type. */
export interface IntInfo {
  bits: number;
  max: bigint;
  min: bigint;
}

/** The limits of a float type. */
export interface FloatInfo {
  bits: number;
  /** The gap between 1 and the next value. */
  eps: number;
  max: number;
  min: number;
  smallest_normal: number;
  /** For a complex dtype, the dtype of its parts. */
  dtype: DType;
}

/** What evaluating an array would run. */
export interface Explanation {
  summary: string;
  /** The kernels and block copies, in order. */
  kernels: KernelReport[];
  /** Why the kernels are not the whole story, such as that part of the formula has run unasked. */
  notes: string[];
}

/** One kernel, or one block copy. */
export interface KernelReport {
  /** The kernel's template and the functions fused into it, such as `reduce(multiply, add)`. */
  name: string;
  /** Each array that the kernel stores, and why the array is not fused into what follows. */
  stores: string[];
  bytes_read: number;
  bytes_written: number;
  /** The kernel's source. A block copy has none. */
  wgsl: string | null;
}
