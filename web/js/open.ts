// Loads the WebAssembly module and opens a device from a page's options, for `Device.request`.

import { NO_ADAPTER, noDriver, noWebGpu } from "./advice.js";
import { checkOptions, describe, isCount, isOptions } from "./checks.js";
import load, { Gpu } from "./generated/core.js";

/** How to open a device. */
export interface DeviceOptions {
  /** Features that the page's own work on the `GPUDevice` needs. */
  features?: readonly GPUFeatureName[];
  /** Limits that the page's own work needs. The device gets the adapter's best, so they are only checked. */
  limits?: Readonly<Partial<Record<keyof GPUSupportedLimits, number>>>;
  /** Keeps to WebGPU's default limits, and uses no optional feature. */
  webgpu_limits?: boolean;
  /** Kernel shapes. By default `"cpu"` for a software adapter and `"gpu"` for all others. */
  tuning?: "gpu" | "cpu";
  /** Uses the browser's own float32 functions, which can be faster and far less accurate. */
  fast_math?: boolean;
  /** Stores every float result, and fails a read with the first operation that made a NaN or an infinity. */
  debug_floats?: boolean;
  /** Lowers the limit on the bytes in one binding. */
  max_binding?: number;
  /** Starts with a budget, as `set_memory_budget` sets. */
  memory_budget?: number;
  /** How many compiled pipelines to keep: 512 by default. */
  max_pipelines?: number;
}

const RULES: Record<keyof DeviceOptions, [expected: string, test: (value: unknown) => boolean]> = {
  features: [
    "a list of names",
    (v) => Array.isArray(v) && [...v].every((x) => typeof x === "string"),
  ],
  limits: ["an object of counts", (v) => isOptions(v) && Object.values(v).every(isCount)],
  webgpu_limits: ["true or false", (v) => typeof v === "boolean"],
  fast_math: ["true or false", (v) => typeof v === "boolean"],
  debug_floats: ["true or false", (v) => typeof v === "boolean"],
  tuning: ['"gpu" or "cpu"', (v) => v === "gpu" || v === "cpu"],
  max_binding: ["a number of bytes", isCount],
  memory_budget: ["a number of bytes", isCount],
  max_pipelines: ["a count", isCount],
};

let loading: Promise<unknown> | undefined;

/** @internal */
export async function open(options: DeviceOptions): Promise<Gpu> {
  checkOptions("open", options, Object.keys(RULES));
  for (const [name, value] of Object.entries(options)) {
    const [expected, test] = RULES[name as keyof DeviceOptions];
    if (value !== undefined && !test(value)) {
      throw new TypeError(`open: ${name} must be ${expected}, not ${describe(value)}`);
    }
  }
  if (!globalThis.navigator?.gpu) throw noWebGpu();
  await (loading ??= load().catch((cause: unknown) => {
    loading = undefined;
    throw new Error(`open: wgarray's .wasm file did not load: ${cause}`, { cause });
  }));

  const { features = [], limits = {}, webgpu_limits = false, fast_math = false, ...rest } = options;
  const { debug_floats = false, tuning, max_binding, max_pipelines } = rest;
  const gpu = await Gpu.request(
    [...features],
    webgpu_limits,
    fast_math,
    debug_floats,
    tuning,
    max_binding,
    max_pipelines,
  ).catch((error: Error) => {
    throw error.message?.startsWith(NO_ADAPTER) ? noDriver() : error;
  });
  if (options.memory_budget !== undefined) gpu.set_memory_budget(options.memory_budget);
  const device = gpu.device() as GPUDevice;
  for (const [name, needed] of Object.entries(limits)) {
    const offered: unknown = device.limits[name as keyof GPUSupportedLimits];
    // For an alignment, less is better.
    const sign = name.startsWith("min") ? -1 : 1;
    if (typeof offered !== "number" || sign * offered < sign * needed) {
      device.destroy();
      gpu.free();
      throw new RangeError(
        `open: the limit ${name} must be ${needed}, but is ${describe(offered)}`,
      );
    }
  }
  return gpu;
}
