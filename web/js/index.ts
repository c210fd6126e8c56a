/// <reference lib="esnext.disposable" preserve="true" />
/// <reference lib="esnext.float16" preserve="true" />

export { Device } from "./device.js";
export { NDArray } from "./ndarray.js";
export { Csr } from "./sparse.js";
export { Complex, float, type Float } from "./scalars.js";
export * from "./transform.js";
export { fori_loop, while_loop } from "./loops.js";
export type { Tree } from "./tree.js";
export type { Canvas, DrawOptions } from "./canvas.js";
export type { PixelDType } from "./image.js";
export type { DeviceOptions } from "./open.js";
export type * from "./kernel.js";
export type { Examples, Inputs, Placeholders, Prepared } from "./prepare.js";
export type { KernelTime, Profile, Profiler } from "./profiler.js";
export type { Identity } from "./fold.js";
export type { NpzReader } from "./npz.js";
export type { Rng } from "./random.js";
export type { DType } from "./generated/operations.js";
export type { Elements, Item, Nested, TypedArray } from "./elements.js";
export type * from "./types.js";
