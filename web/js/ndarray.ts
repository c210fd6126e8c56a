// oxlint-disable no-unsafe-declaration-merging -- the static block defines the merged methods

import { BRAND } from "./brand.js";
import { operation, withCall } from "./call.js";
import { draw, type Canvas, type DrawOptions } from "./canvas.js";
import { checkTexture, describe, isSynchronous } from "./checks.js";
import type { Device } from "./device.js";
import { allocate, bytesOf, checkDType, holds, isComplex, itemsize, product } from "./elements.js";
import type { Elements, TypedArray } from "./elements.js";
import type { Handle } from "./generated/core.js";
import { METHODS, type DType, type Methods } from "./generated/operations.js";
import type { ReductionOptions, ScanOptions } from "./kernel.js";
import { define, defineDisposal, defineInspection } from "./methods.js";
import { toNested, type Nested } from "./nested.js";
import { encode } from "./npy.js";
import { disposed, isCaptured, track, untrack } from "./scope.js";
import { SliceMut } from "./slice_mut.js";
import { checkBuffer, copy } from "./transfer.js";
import type { Explanation, Index, IndexPart, Operand, Scalar } from "./types.js";

export interface NDArray extends Methods, Disposable {}

/**
 * An n-dimensional array on a {@link Device}.
 *
 * Arrays are lazy values. Operations only build a formula; reading or drawing a result fuses that
 * formula into a few kernels and runs them. No array ever sees a write to another.
 */
export class NDArray {
  /** The device that holds the array. */
  readonly device: Device;
  #handle: Handle | undefined;
  /** The array that this one is a slice of, until something other than a write uses this one. */
  #base: NDArray | undefined;

  static {
    for (const name of METHODS) {
      if (Object.hasOwn(this.prototype, name)) continue;
      define(this, name, function (this: NDArray, ...args: unknown[]) {
        return this.device.call(name, [this, ...args]);
      });
    }
    define(this, BRAND, true);
    defineDisposal(this);
    defineInspection(this);
  }

  private constructor(device: Device, handle: Handle) {
    if (handle === undefined) throw new TypeError("arrays are made by a device: `gpu.array(data)`");
    this.device = device;
    this.#handle = handle;
    track(this);
  }

  /** @internal */
  static wrap(device: Device, handle: Handle): NDArray {
    return new NDArray(device, handle);
  }

  /** @internal */
  handle(op: string): Handle {
    if (!this.#handle) throw disposed(op, "array");
    this.#noteUse();
    return this.#handle;
  }

  #noteUse(): void {
    this.#base = undefined;
    this.device.lostWrites.noteUse(this);
  }

  /** @internal A write into this array is not lost, even if nothing uses the array. */
  excuse(): void {
    if (this.#base) this.#noteUse();
  }

  /** @internal Whether the array is alive, and an assignment has replaced its `handle`. */
  wasAssigned(handle: Handle): boolean {
    return this.#handle !== undefined && this.#handle !== handle;
  }

  /** The type of the elements. */
  get dtype(): DType {
    return this.handle("dtype").dtype() as DType;
  }

  /** The length of each axis. */
  get shape(): number[] {
    return Array.from(this.handle("shape").shape());
  }

  /** The number of axes. */
  get ndim(): number {
    return this.shape.length;
  }

  /** The number of elements. */
  get size(): number {
    return product(this.shape);
  }

  /** The bytes in one element. */
  get itemsize(): number {
    return itemsize(this.dtype);
  }

  /** The view with the axes reversed. */
  get T(): NDArray {
    return this.permute_dims();
  }

  /**
   * The elements that an index selects: `x.slice("1:-1, ::2")`, `x.slice(row, "...", null)`, or with
   * arrays of positions `x.slice(rows, columns)`.
   */
  slice(...index: IndexPart[]): NDArray {
    const base = this.#base ?? this;
    const slice = this.device.call("slice", [this, index]) as NDArray;
    slice.#base = base;
    return slice;
  }

  /**
   * The elements that an index selects, for writing into this array:
   * `a.slice_mut("1:-1").add_assign(b)` is NumPy's `a[1:-1] += b`.
   */
  slice_mut(...index: IndexPart[]): SliceMut {
    return new SliceMut(this, [index]);
  }

  /** Elements of `x1` where this array is nonzero, and of `x2` elsewhere. See {@link Device.where}. */
  where(x1: Operand, x2: Operand): NDArray;
  where(...choices: [Operand, Operand]): NDArray {
    return this.device.where(this, ...choices);
  }

  /** As `slice`, but the index may hold masks: `await x.get(x.greater(0))`. */
  async get(...index: IndexPart[]): Promise<NDArray> {
    return this.device.call("get", [this, index]) as Promise<NDArray>;
  }

  /**
   * Replaces the elements that `index` selects by `value`, broadcast to their shape. Only this
   * object changes: copies, views and unevaluated results keep the old values. So
   * `a.slice(0).assign(1, 5)` cannot change `a`, and is an error of the next read of `a`, `check` or
   * `sync`; use {@link slice_mut}.
   */
  assign(index: Index, value: Operand): this;
  assign(...args: unknown[]): this {
    return this.#update("assign", args);
  }

  /** As `assign`, into the part of an axis from `start` on. `start` may be an array with no axes. */
  dynamic_assign(start: Operand, value: Operand, axis?: number | { axis?: number }): this;
  dynamic_assign(...args: unknown[]): this {
    return this.#update("dynamic_assign", args);
  }

  /** Replaces this array by the result of the operation `op` on it. */
  #update(op: string, args: unknown[]): this {
    if (isCaptured(this)) {
      throw new TypeError(
        `${op}: a traced function cannot change a captured array; pass it as an argument`,
      );
    }
    const base = this.#base;
    const updated = withCall(op, [this, ...args], (call) =>
      call.run_for_one(this.device.core, operation(op)),
    );
    this.dispose();
    this.#handle = updated;
    this.#base = base;
    if (base) this.device.lostWrites.noteWrite(op, this, base);
    return this;
  }

  /** Combines the elements along some axes by a function. See {@link Device.reduce}. */
  reduce(
    combine: (a: NDArray, b: NDArray) => NDArray,
    identity: Scalar,
    options?: ReductionOptions,
  ): NDArray {
    return this.device.reduce<NDArray>(this, combine, identity, options);
  }

  /** Combines each element with all before it along an axis. See {@link Device.scan}. */
  scan(
    combine: (a: NDArray, b: NDArray) => NDArray,
    identity: Scalar,
    options?: ScanOptions,
  ): NDArray {
    return this.device.scan<NDArray>(this, combine, identity, options);
  }

  /** Queues the work that stores this array on the device. It does not wait. */
  eval(): this {
    this.device.eval(this);
    return this;
  }

  /** The kernels that evaluating this array would run now. It runs nothing. */
  explain(): Explanation {
    return this.handle("explain").explain() as Explanation;
  }

  /** The elements in row-major order. */
  read(): Promise<Elements[DType]>;
  /** The elements, cast to `dtype`. */
  read<D extends DType>(dtype: D): Promise<Elements[D]>;
  /** Copies the elements into a typed array of their type and number. */
  read<T extends TypedArray>(into: T): Promise<T>;
  async read(target?: DType | TypedArray): Promise<TypedArray> {
    const handle = this.handle("read");
    const { dtype, size } = this;
    if (typeof target === "string" && target !== dtype) {
      checkDType("read", target);
      return this.device.scope(() => this.astype(target).read());
    }
    let into = typeof target === "string" ? undefined : target;
    if (into !== undefined && !(holds(into, dtype) && into.byteLength === size * itemsize(dtype))) {
      throw new TypeError(`read: ${describe(into)} does not hold ${size} elements of ${dtype}`);
    }
    await this.#finish(
      handle.read((mapped: Uint8Array) => {
        into ??= allocate(dtype, size);
        bytesOf(into).set(mapped.subarray(0, size * itemsize(dtype)));
      }),
    );
    return into ?? allocate(dtype, 0);
  }

  /** Waits for a read. A slice whose own read has begun meanwhile does not count as lost. */
  async #finish(read: Promise<unknown>): Promise<unknown> {
    const result = await read;
    this.device.lostWrites.reportSuspect();
    return result;
  }

  /** The bytes of a `.npy` file, as NumPy's `save` writes them. */
  async to_npy(): Promise<Uint8Array<ArrayBuffer>> {
    const handle = this.handle("to_npy");
    const { dtype, shape } = this;
    let made: ReturnType<typeof encode> | undefined;
    await this.#finish(
      handle.read((mapped: Uint8Array) => {
        const [, data] = (made = encode(dtype, shape));
        data.set(mapped.subarray(0, data.length));
      }),
    );
    return (made ?? encode(dtype, shape))[0];
  }

  /** The same array on another device, by way of the host. */
  async to_device(device: Device): Promise<NDArray> {
    this.handle("to_device");
    const { dtype, shape } = this;
    return device.array(await this.read(), shape, dtype);
  }

  /** The only element of an array that has one, as a number. `tolist` keeps its own type. */
  async item(): Promise<number> {
    this.handle("item");
    if (this.size !== 1) {
      throw new Error(`item: shape [${this.shape.join(", ")}] has ${this.size} elements, not 1`);
    }
    if (isComplex(this.dtype)) throw new TypeError("item: a complex element needs `tolist`");
    const [value] = await this.read(this.dtype.endsWith("float16") ? "float32" : this.dtype);
    if (typeof value === "bigint" && !Number.isSafeInteger(Number(value))) {
      throw new RangeError(`item: a number cannot hold ${value}, which needs \`tolist\``);
    }
    return Number(value);
  }

  /** The elements as nested lists. */
  async tolist(): Promise<Nested> {
    this.handle("tolist");
    const { dtype, shape } = this;
    return toNested({
      data: await this.read(dtype === "bfloat16" ? "float32" : dtype),
      dtype,
      shape,
    });
  }

  /** The elements as NumPy prints them. Only those that are shown are computed. */
  async read_text(): Promise<string> {
    return (await this.#finish(this.handle("read_text").text())) as string;
  }

  /** The dtype and the shape; see `read_text` for the elements. */
  toString(): string {
    return this.#handle
      ? `NDArray(${this.dtype}, [${this.shape.join(", ")}])`
      : "NDArray(disposed)";
  }

  /** Refuses `a + b`, which would otherwise join two strings. */
  valueOf(): never {
    throw new TypeError(
      "JavaScript's operators do not work on arrays; use `add`, `less` and so on",
    );
  }

  /**
   * Copies the elements into a buffer of `device.webgpu`, from byte `offset` on. The copy is
   * submitted before this returns, so the page's later submissions see it.
   */
  write_to(buffer: GPUBuffer, offset = 0): void {
    const handle = this.handle("write_to");
    const bytes = this.size * itemsize(this.dtype);
    checkBuffer("write_to", buffer, "COPY_DST", offset, bytes);
    handle.lend((own: GPUBuffer) => copy(this.device.webgpu, [own, 0], [buffer, offset], bytes));
  }

  /**
   * Lends the array's own memory, with no copy, as a vertex buffer, a read-only storage buffer or the
   * source of a copy. The elements are its first `size` bytes. `submit` must submit all the commands
   * that use it, and none may write it.
   */
  with_buffer<T>(submit: (binding: { buffer: GPUBuffer; size: number }) => T): T {
    const op = "with_buffer";
    if (!isSynchronous(submit)) throw new TypeError(`${op}: needs a synchronous function`);
    this.handle(op);
    const size = Math.ceil((this.size * itemsize(this.dtype)) / 4) * 4;
    if (size === 0) throw new Error(`${op}: the array is empty`);
    // A handle of its own, since `submit` may dispose the array or assign to it.
    const handle = this.handle(op).share();
    try {
      let result!: T;
      handle.lend((buffer: GPUBuffer) => (result = submit({ buffer, size })));
      return result;
    } finally {
      handle.free();
    }
  }

  /**
   * Copies a picture of shape `[height, width, channels]` into a texture of `device.webgpu`. Three
   * channels get an opaque alpha, and a single one is grey. Floats are scaled to a normalised format.
   */
  write_to_texture(texture: GPUTexture): void {
    const handle = this.handle("write_to_texture");
    checkTexture("write_to_texture", texture);
    handle.write_to_texture(texture);
  }

  /**
   * Shows the array on a canvas, which takes its size. The shape is `[height, width]`, or
   * `[height, width, 3]` for red, green and blue, or `[height, width, 4]` with alpha.
   */
  draw(canvas: Canvas, options: DrawOptions = {}): void {
    this.handle("draw");
    const brightest = this.dtype === "uint8" ? 255 : 1;
    const { webgpu } = this.device;
    this.device.scope(() => draw(webgpu, this.astype("float32"), canvas, options, brightest));
  }

  /** Takes the array out of every scope that is running, so that it outlives them. */
  keep(): this {
    untrack(this);
    this.excuse();
    return this;
  }

  /** Lets go of the array. Results that were made from it, and reads under way, are unharmed. */
  dispose(): void {
    if (this.#base) this.device.lostWrites.noteDisposal(this);
    this.#base = undefined;
    this.#handle?.free();
    this.#handle = undefined;
  }
}
