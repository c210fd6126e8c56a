// Kernels written in WGSL by the page.

import { checkOptions, isOptions } from "./checks.js";
import type { Device } from "./device.js";
import { bytesOf, checkDType } from "./elements.js";
import { KernelHandle } from "./generated/core.js";
import type { DType } from "./generated/operations.js";
import type { NDArray } from "./ndarray.js";
import type { Axes, Ints, Operand } from "./types.js";

/** One dtype for all the placeholders, or one for each in the order of the signature. */
export type Typing = DType | readonly DType[];

/** What every custom kernel has. */
export interface KernelSource {
  name: string;
  /** Inputs and outputs, such as `"x: T, table[n]: f32 -> y: T"`. */
  signature: string;
  /** WGSL functions, structs and constants. */
  preamble?: string;
  /** What the placeholders may stand for in a call. By default only float32. */
  dtypes?: readonly Typing[];
  /** Placeholders that do not follow the arguments, such as `{ U: "int32" }` for an output. */
  with_type?: Readonly<Record<string, DType>>;
}

/** The parts of an elementwise kernel. */
export interface ElementwiseSource extends KernelSource {
  /** Statements that set the outputs, or an expression for them. */
  body: string;
}

/** The parts of a whole compute shader. */
export interface RawSource extends KernelSource {
  /** One `@compute` function and no bindings, written against `load_x`, `store_y` and `length_n`. */
  source: string;
}

/** The parts of a scan. */
export interface ScanSource extends KernelSource {
  /** Makes an accumulator from the inputs. */
  map: string;
  /** Combines the accumulators `a` and `b`, of which `a` is the earlier. It must be associative. */
  reduce: string;
  neutral: string;
  /** One type, or the fields of a struct. By default the output's type, or a struct of the outputs. */
  accumulator?: string;
  /** Sets the outputs from the accumulator `acc`. */
  finish?: string;
}

/** The parts of a reduction. */
export interface ReductionSource extends ScanSource {
  /** Promises that `a` and `b` may swap places, which lets a GPU read memory in its best order. */
  commutative?: boolean;
}

/** As for `sum`. */
export interface ReductionOptions {
  axis?: Axes;
  keepdims?: boolean;
}

/** As for `cumulative_sum`. */
export interface ScanOptions {
  /** By default the last. */
  axis?: number;
  include_initial?: boolean;
  exclusive?: boolean;
  reverse?: boolean;
  segments?: NDArray;
  segment_ids?: NDArray;
}

/** How a raw kernel is launched. */
export interface RawOptions {
  /** One to three sides of the grid, each at most 65,535. */
  workgroups: Ints;
}

/** An array or a number, or the bytes of a struct, a vector or a matrix, laid out as in a uniform. */
export type KernelInput = Operand | ArrayBuffer | ArrayBufferView;

const MAX_STRUCT_BYTES = 256;
const FOLD = ["map", "reduce", "neutral", "accumulator", "finish"];
const OPTIONAL = ["preamble", "accumulator", "finish"];
const KINDS = {
  elementwise: { parts: ["body"], flags: [], options: [] },
  raw: { parts: ["source"], flags: [], options: ["workgroups"] },
  reduction: { parts: FOLD, flags: ["commutative"], options: ["axis", "keepdims"] },
  scan: {
    parts: FOLD,
    flags: [],
    options: ["axis", "include_initial", "exclusive", "reverse", "segments", "segment_ids"],
  },
};

/** A custom kernel. Its results are lazy, and fuse with their neighbours. */
export class Kernel<Options = never, Outputs extends NDArray | NDArray[] = NDArray> {
  readonly #device: Device;
  readonly #kind: keyof typeof KINDS;
  readonly #handle: KernelHandle;

  /** @internal */
  constructor(device: Device, kind: keyof typeof KINDS, source: KernelSource) {
    const [op, { parts, flags }] = [`${kind}_kernel`, KINDS[kind]];
    const names = ["name", "signature", "preamble", ...parts];
    checkOptions(op, source, [...names, ...flags, "dtypes", "with_type"]);
    const given: Record<string, unknown> = { ...source };
    const texts = names.map((name) => {
      const text = given[name] ?? (OPTIONAL.includes(name) ? "" : undefined);
      if (typeof text !== "string") throw new TypeError(`${op}: ${name} must be a string`);
      return text;
    });
    this.#device = device;
    this.#kind = kind;
    const fixed = source.with_type ?? {};
    checkOptions(op, fixed, [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"]);
    const [letters, dtypes] = [Object.keys(fixed).join(""), Object.values(fixed)];
    for (const dtype of dtypes) checkDType(op, dtype);
    this.#handle = new KernelHandle(kind, texts, given.commutative === true, letters, dtypes);
  }

  /** Has the browser look for mistakes in the WGSL, after which calls may use these dtypes too. */
  async check(...typings: Typing[]): Promise<this> {
    const check = (typing: Typing) => {
      const dtypes = [typing].flat();
      for (const dtype of dtypes) checkDType("check", dtype);
      return this.#handle.check(this.#device.core, dtypes);
    };
    await Promise.all(typings.map(check));
    return this;
  }

  /** Takes the inputs in order, and then any options. Several outputs come as a list. */
  call(...args: KernelInput[] | [...KernelInput[], Options]): Outputs {
    const inputs = args.map(asWords);
    const options = isOptions(inputs.at(-1)) ? (inputs.pop() as Record<string, unknown>) : {};
    checkOptions("call", options, KINDS[this.#kind].options);
    const { axis, ...named } = options;
    named[this.#kind === "scan" ? "along" : "axis"] = axis;
    const arrays = this.#device.call("call", [this.#handle, inputs, named]) as NDArray[];
    return (arrays.length === 1 ? arrays[0] : arrays) as Outputs;
  }
}

/** The module takes the bytes of a struct as a list of words. Any other input stays as it is. */
function asWords(input: unknown): unknown {
  if (Array.isArray(input)) throw new TypeError("call: cannot take a list; upload it with `array`");
  const view = input instanceof ArrayBuffer ? new DataView(input) : input;
  if (!ArrayBuffer.isView(view)) return input;
  if (view.byteLength === 0 || view.byteLength > MAX_STRUCT_BYTES) {
    const sizes = `1 to ${MAX_STRUCT_BYTES} bytes, not ${view.byteLength}`;
    throw new RangeError(`call: a struct has ${sizes}; upload elements with \`array\` first`);
  }
  const words = new Uint32Array(Math.ceil(view.byteLength / 4));
  bytesOf(words).set(bytesOf(view));
  return [...words];
}
