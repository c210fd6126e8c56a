// oxlint-disable no-unsafe-declaration-merging -- the static block defines the merged methods

import { operation, withCall } from "./call.js";
import { checkOptions, checkTexture, describe, isCount, isOptions } from "./checks.js";
import { bytesOf, checkDType, itemsize, product, type TypedArray } from "./elements.js";
import { fileBytes, type StoredArray } from "./files.js";
import { fold, type Identity } from "./fold.js";
import { can_cast, finfo, iinfo, isdtype, result_type } from "./generated/core.js";
import type { Gpu, Handle } from "./generated/core.js";
import { FUNCTIONS, type DType, type Functions } from "./generated/operations.js";
import { pixelDType, pixelsOf, type PixelDType } from "./image.js";
import { Kernel } from "./kernel.js";
import type * as kernel from "./kernel.js";
import { LostWrites } from "./lost.js";
import { define, defineDisposal } from "./methods.js";
import { NDArray } from "./ndarray.js";
import { fromHost, type Nested } from "./nested.js";
import { decode } from "./npy.js";
import { NpzReader, toNpz } from "./npz.js";
import { open, type DeviceOptions } from "./open.js";
import { Prepared, type Examples, type Inputs, type Placeholders } from "./prepare.js";
import { Profiler } from "./profiler.js";
import { Rng } from "./random.js";
import { SafetensorsReader, toSafetensors } from "./safetensors.js";
import { float } from "./scalars.js";
import { scope } from "./scope.js";
import { checkBuffer, copy, upload } from "./transfer.js";
import type { Tree } from "./tree.js";
import type { DTypeKind, Explanation, FloatInfo, IntInfo, Operand, Shape, Stats } from "./types.js";

/** The operations that are public only as methods, of `Csr` or of `NDArray`. */
type MethodOnly = `csr_${string}` | "dynamic_assign";

export interface Device extends Omit<Functions, MethodOnly | "where">, Disposable {}

/** A GPU. It makes arrays and runs their work, and has NumPy's functions as its methods. */
export class Device {
  /** The underlying device, for the page's own buffers and rendering. */
  readonly webgpu: GPUDevice;
  /** @internal */
  readonly lostWrites: LostWrites = new LostWrites();
  #core: Gpu | undefined;

  static {
    for (const name of FUNCTIONS) {
      if (Object.hasOwn(this.prototype, name)) continue;
      define(this, name, function (this: Device, ...args: unknown[]) {
        return this.call(name, args);
      });
    }
    defineDisposal(this);
  }

  private constructor(core: Gpu) {
    if (core === undefined) throw new TypeError("open a device with `await Device.request()`");
    this.#core = core;
    this.webgpu = core.device() as GPUDevice;
  }

  /** Opens the fastest adapter. Without WebGPU, the error says what to do. */
  static async request(options: DeviceOptions = {}): Promise<Device> {
    return new Device(await open(options));
  }

  /** @internal */
  get core(): Gpu {
    if (this.#core) return this.#core;
    throw new Error("the device has been disposed");
  }

  /** @internal Runs an operation of the module's table of calls, and wraps its results. */
  call(name: string, args: readonly unknown[]): unknown {
    const op = operation(name);
    const many = op.gives_many();
    if (!many && !op.waits()) {
      return NDArray.wrap(
        this,
        withCall(name, args, (call) => call.run_for_one(this.core, op)),
      );
    }
    const reply: Handle[] | Promise<Handle[]> = withCall(name, args, (call) =>
      call.run(this.core, op),
    );
    const wrap = (handles: Handle[]) => {
      const arrays = handles.map((handle) => NDArray.wrap(this, handle));
      return many ? arrays : arrays[0];
    };
    return Array.isArray(reply) ? wrap(reply) : reply.then(wrap);
  }

  /** The family of kernel shapes in use. */
  get tuning(): "gpu" | "cpu" {
    return this.core.tuning() as "gpu" | "cpu";
  }

  /**
   * Uploads a typed array or nested lists, in row-major order. The dtype is by default the typed
   * array's own; for lists of numbers, `"float32"`. Complex numbers come as pairs of parts.
   */
  array(data: TypedArray | Nested, shape?: Shape | null, dtype?: DType): NDArray;
  array(data: TypedArray | Nested, dtype: DType): NDArray;
  array(data: TypedArray | Nested, options: { shape?: Shape; dtype?: DType }): NDArray;
  array(data: TypedArray | Nested, shape: Shape, options: { dtype?: DType }): NDArray;
  array(data: unknown, ...rest: unknown[]): NDArray {
    const named = isOptions(rest.at(-1)) ? (rest.pop() as Record<string, unknown>) : {};
    if (typeof rest[0] === "string") rest.unshift(null);
    if (rest.length > 2) throw new TypeError("array: takes only data, a shape and a dtype");
    checkOptions("array", named, ["shape", "dtype"].slice(rest.length));
    const [shape = named.shape, dtype = named.dtype] = rest;
    if (dtype !== undefined) checkDType("array", dtype);
    const host = fromHost(data, dtype);
    const array = this.#import("array", shape ?? host.shape, host.dtype, (to, count) => {
      const given = host.data.byteLength / itemsize(host.dtype);
      if (given !== count) {
        throw new Error(
          `array: shape [${shape}] needs ${count} elements, but the data has ${given}`,
        );
      }
      if (to) upload(this.webgpu, bytesOf(host.data), to);
    });
    return converted(array, dtype ?? host.dtype);
  }

  /**
   * Copies elements out of a buffer of `webgpu`, from byte `offset` on. The copy follows the page's
   * earlier submissions, and the buffer may be reused at once.
   */
  array_from_buffer(buffer: GPUBuffer, shape: Shape, dtype: DType, offset = 0): NDArray {
    const stored = dtype === "bool" ? "uint8" : dtype;
    const array = this.#import("array_from_buffer", shape, stored, (to, count) => {
      const bytes = Math.ceil((count * itemsize(dtype)) / 4) * 4;
      checkBuffer("array_from_buffer", buffer, "COPY_SRC", offset, bytes);
      if (to) copy(this.webgpu, [buffer, offset], [to, 0], bytes);
    });
    return converted(array, dtype);
  }

  /**
   * Copies a bitmap, a video's frame or a canvas, as it is now, with no stop in JavaScript's memory.
   * The shape is `[height, width, 4]`: red, green, blue and alpha, by default as float32 from 0 to 1.
   * The dtype `"uint8"` gives bytes.
   */
  array_from_image(
    image: GPUCopyExternalImageSource,
    dtype?: PixelDType | { dtype?: PixelDType },
  ): NDArray {
    const [{ padded, width, copy }, wanted] = [pixelsOf(this.webgpu, image), pixelDType(dtype)];
    return scope(() => {
      const rows = this.#import("array_from_image", padded, "uint8", (to) => to && copy(to));
      const bytes = rows.slice(":", `:${width}`);
      return wanted === "uint8" ? bytes : bytes.astype(wanted).divide(255);
    });
  }

  /**
   * Copies a texture of `webgpu` into an array of shape `[height, width, channels]`. `dtype` is the
   * channels' own type or a float, in which normalised channels lie in 0..1 or -1..1.
   */
  array_from_texture(texture: GPUTexture, dtype: DType): NDArray {
    checkTexture("array_from_texture", texture);
    checkDType("array_from_texture", dtype);
    return NDArray.wrap(this, this.core.array_from_texture(texture, dtype));
  }

  /** Uploads the array in the bytes of a `.npy` file. */
  parse_npy(bytes: ArrayBuffer | ArrayBufferView): NDArray {
    return this.upload("parse_npy", decode("parse_npy", fileBytes("parse_npy", bytes)));
  }

  /** Opens the bytes of a `.npz` archive, compressed or not, and reads its list of names. */
  parse_npz(bytes: ArrayBuffer | ArrayBufferView): NpzReader {
    return new NpzReader(this, bytes);
  }

  /** The bytes of a `.npz` archive of named arrays, as NumPy's `savez` or `savez_compressed` writes. */
  to_npz(
    arrays: Readonly<Record<string, NDArray>>,
    options: { compressed?: boolean } = {},
  ): Promise<Uint8Array<ArrayBuffer>> {
    return toNpz(arrays, options);
  }

  /** Opens the bytes of a `.safetensors` file, and reads its list of tensors. */
  parse_safetensors(bytes: ArrayBuffer | ArrayBufferView): SafetensorsReader {
    return new SafetensorsReader(this, bytes);
  }

  /** The bytes of a `.safetensors` file of named arrays. */
  to_safetensors(
    arrays: Readonly<Record<string, NDArray>>,
    options: { metadata?: Readonly<Record<string, string>> } = {},
  ): Promise<Uint8Array<ArrayBuffer>> {
    return toSafetensors(arrays, options);
  }

  /** @internal Uploads an array that was found in a file. */
  upload(op: string, { dtype, shape, isFortran, data }: StoredArray): NDArray {
    return scope(() => {
      const stored = dtype === "bool" ? "uint8" : dtype;
      const fill: Fill = (to) => to && upload(this.webgpu, data, to);
      const array = this.#import(op, isFortran ? shape.toReversed() : shape, stored, fill);
      return converted(isFortran ? array.T : array, dtype);
    });
  }

  /** A new array whose buffer `fill` writes, after the shape and the dtype have been checked. */
  #import(op: string, shape: unknown, dtype: DType, fill: Fill): NDArray {
    const count = () => product([shape].flat() as number[]);
    const handle = withCall(op, [shape, dtype, {}], (call) =>
      call.import(this.core, op, (to: GPUBuffer) => fill(to, count())),
    );
    if (count() === 0) fill(null, 0);
    return NDArray.wrap(this, handle);
  }

  /**
   * Elements of `x1` where `condition` is nonzero, and of `x2` elsewhere. If neither is an array, a
   * `number` counts as a float32, whole or not.
   */
  where(condition: NDArray | boolean, x1: Operand, x2: Operand): NDArray;
  where(condition: unknown, ...choices: unknown[]): NDArray {
    const operands = choices.some((x) => x instanceof NDArray)
      ? choices
      : choices.map((x) => (typeof x === "number" ? float(x) : x));
    const select = (mask: unknown) => this.call("where", [mask, ...operands]) as NDArray;
    if (typeof condition !== "boolean") return select(condition);
    return scope(() => select(this.full([], condition, "bool")));
  }

  /** A source of random arrays. The seed is an integer from 0 to 2^64 - 1. */
  rng(seed: number | bigint): Rng {
    return Rng.seeded(this, seed);
  }

  /** Defines an elementwise kernel in WGSL. A mistake in it rejects, with its line and column. */
  async elementwise_kernel<Outputs extends NDArray | NDArray[] = NDArray>(
    source: kernel.ElementwiseSource,
  ): Promise<Kernel<never, Outputs>> {
    return checked(new Kernel(this, "elementwise", source), source);
  }

  /** Defines a reduction in WGSL. */
  async reduction_kernel<Outputs extends NDArray | NDArray[] = NDArray>(
    source: kernel.ReductionSource,
  ): Promise<Kernel<kernel.ReductionOptions, Outputs>> {
    return checked(new Kernel(this, "reduction", source), source);
  }

  /** Defines a scan in WGSL. */
  async scan_kernel<Outputs extends NDArray | NDArray[] = NDArray>(
    source: kernel.ScanSource,
  ): Promise<Kernel<kernel.ScanOptions, Outputs>> {
    return checked(new Kernel(this, "scan", source), source);
  }

  /** Defines a whole compute shader, with workgroup memory and barriers. */
  async raw_kernel<Outputs extends NDArray | NDArray[] = NDArray>(
    source: kernel.RawSource,
  ): Promise<Kernel<kernel.RawOptions, Outputs>> {
    return checked(new Kernel(this, "raw", source), source);
  }

  /**
   * Combines the elements along some axes, by default all, in row-major order. `x` is an array, or a
   * tree of arrays that broadcast together. `combine` must be associative. It is called once, on
   * placeholders with no axes, and may use only elementwise functions of them and of plain numbers.
   */
  reduce<T extends Tree<T>>(
    x: T,
    combine: NoInfer<(a: T, b: T) => T>,
    identity: NoInfer<Identity<T>>,
    options: kernel.ReductionOptions = {},
  ): T {
    return fold("reduce", x, combine, identity, options);
  }

  /** As `reduce`, but keeps each running result along an axis, by default the last. */
  scan<T extends Tree<T>>(
    x: T,
    combine: NoInfer<(a: T, b: T) => T>,
    identity: NoInfer<Identity<T>>,
    options: kernel.ScanOptions = {},
  ): T {
    return fold("scan", x, combine, identity, options);
  }

  /**
   * Records `f` once and compiles it, so that each `run` only queues its kernels. `f` gets
   * placeholders like the `examples`, and the arrays and numbers that it captures are fixed from then
   * on. A boolean reaches `f` as it is, and `f` is recorded for each of its values.
   */
  prepare<A extends readonly unknown[] & Examples<A>, R extends Tree<R> | void>(
    examples: readonly [...A],
    f: (...args: Extract<Placeholders<A>, unknown[]>) => R,
  ): Prepared<Extract<Inputs<A>, unknown[]>, R> {
    return new Prepared(this, examples, f);
  }

  /** Evaluates arrays together, so that they share kernels. It queues the work and does not wait. */
  eval(...arrays: NDArray[]): void {
    withCall("eval", [arrays], (call) => call.eval(this.core));
  }

  /**
   * Runs `work` and disposes every array that it makes, except those that it returns, alone or in
   * lists and plain objects. `work` is synchronous, but may return the promise of a read.
   */
  scope<T>(work: () => T): T {
    return scope(work);
  }

  /** The dtype in which arrays, or arrays of these dtypes, compute together. */
  result_type(first: DType | NDArray, ...others: (DType | NDArray)[]): DType {
    const dtypes = [first, ...others].map((given) => dtypeOf("result_type", given));
    return dtypes.reduce((a, b) => result_type(a, b) as DType);
  }

  /** Whether NumPy calls the cast safe. */
  can_cast(from: DType | NDArray, to: DType): boolean {
    return can_cast(dtypeOf("can_cast", from), dtypeOf("can_cast", to));
  }

  /** Whether a dtype is of a kind. */
  isdtype(dtype: DType | NDArray, kind: DTypeKind): boolean {
    return isdtype(dtypeOf("isdtype", dtype), String(kind));
  }

  /** The shape to which arrays of all these shapes broadcast. */
  broadcast_shapes(...shapes: Shape[]): number[] {
    return [...withCall("broadcast_shapes", [...shapes, {}], (call) => call.broadcast_shapes())];
  }

  /** The limits of a float type, or of the parts of a complex one. */
  finfo(of: DType | NDArray): FloatInfo {
    return finfo(dtypeOf("finfo", of)) as FloatInfo;
  }

  /** The limits of an integer type. */
  iinfo(of: DType | NDArray): IntInfo {
    return iinfo(dtypeOf("iinfo", of)) as IntInfo;
  }

  /** Whether arithmetic in a dtype is built from 32-bit integers. In a browser, the 64-bit ones are. */
  emulates(dtype: DType): boolean {
    return this.core.emulates(dtypeOf("emulates", dtype));
  }

  /** Waits for all evaluated work to finish. Arrays that are still lazy stay so. */
  async sync(): Promise<void> {
    await this.core.sync();
    this.lostWrites.reportAny();
  }

  /** Starts all evaluated work and throws any failure known so far, without waiting. */
  check(): void {
    this.core.check();
    this.lostWrites.reportAny();
  }

  /**
   * Limits the bytes in arrays, scratch and idle buffers together; `null` lifts the limit. Work that
   * would pass it throws, and leaves the device and all arrays as they were.
   */
  set_memory_budget(bytes: number | null): void {
    if (bytes !== null && !isCount(bytes)) {
      throw new TypeError(`set_memory_budget: needs a number of bytes, not ${describe(bytes)}`);
    }
    this.core.set_memory_budget(bytes);
  }

  /** What the device has done so far. */
  stats(): Stats {
    return this.core.stats() as Stats;
  }

  /**
   * Runs `work`, and returns its result with the kernels and block copies that were launched meanwhile.
   * `work` is synchronous. A read starts only after `work` returns, so end the block with `eval`.
   */
  launches<T>(work: () => T): [T, Explanation] {
    let result!: T;
    const launched = this.core.launches(() => (result = work())) as Explanation;
    return [result, launched];
  }

  /** Starts to time kernels and copies. Arrays are lazy, so evaluate them before it finishes. */
  profiler(): Profiler {
    return new Profiler(this.core);
  }

  /** Destroys the `GPUDevice`, and with it the contents of all its arrays. */
  dispose(): void {
    this.webgpu.destroy();
    this.#core?.free();
    this.#core = undefined;
  }
}

/** Resolves once the browser has accepted a kernel for the dtypes that its source lists. */
function checked<Options, Outputs extends NDArray | NDArray[]>(
  defined: Kernel<Options, Outputs>,
  { dtypes = ["float32"] }: kernel.KernelSource,
): Promise<Kernel<Options, Outputs>> {
  return defined.check(...[dtypes].flat());
}

function dtypeOf(op: string, given: unknown): DType {
  if (given instanceof NDArray) return given.dtype;
  checkDType(op, given);
  return given;
}

/** The array itself if it has `dtype`, and otherwise a cast that replaces it. */
function converted(array: NDArray, dtype: DType): NDArray {
  if (array.dtype === dtype) return array;
  const result = array.astype(dtype);
  array.dispose();
  return result;
}

/** Writes `count` elements into a new array's buffer. An empty array has no buffer. */
type Fill = (to: GPUBuffer | null, count: number) => void;
