/// <reference lib="esnext.disposable" preserve="true" />
/// <reference lib="esnext.float16" preserve="true" />

export { Device } from "./device.js";
export { NDArray } from "./ndarray.js";
export { Csr } from "./sparse.js";
export { Complex, float, type Float } from "./scalars.js";
export { checkpoint, custom_jvp, custom_vjp, grad, jvp } from "./transform.js";
export { value_and_grad, vjp, vmap, type Pullback } from "./transform.js";
export { fori_loop, while_loop } from "./loops.js";
export type { Tree } from "./tree.js";
export type { Canvas, DrawOptions } from "./canvas.js";
export type { PixelDType } from "./image.js";
export type { DeviceOptions } from "./open.js";
export type * from "./kernel.js";
export type { Inputs, Placeholders, Prepared } from "./prepare.js";
export type { KernelTime, Profile, Profiler } from "./profiler.js";
export type { NpzReader } from "./npz.js";
export type { SafetensorsReader } from "./safetensors.js";
export type { SliceMut } from "./slice_mut.js";
export type { Rng } from "./random.js";
export type { DType } from "./generated/operations.js";
export type { Elements, TypedArray } from "./elements.js";
export type { Item, Nested } from "./nested.js";
export type * from "./types.js";
