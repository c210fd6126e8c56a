// oxlint-disable no-unsafe-declaration-merging -- the static block defines the merged method

// Times a device's kernels, for `Device.profiler`.

import { ProfilerHandle, type Gpu } from "./generated/core.js";
import { defineDisposal } from "./methods.js";

/** What a device spent its time on. */
export interface Profile {
  /** A table of the kernels. */
  summary: string;
  /** The milliseconds of all the launches together, without the gaps between them. */
  total: number;
  /** From the longest time down. */
  kernels: KernelTime[];
  /** Every launch as JSON in Chrome's trace format, which Perfetto opens. */
  chrome_trace: string;
}

/** The launches of the kernels that share a name. */
export interface KernelTime {
  /** The template and the functions fused into it, such as `reduce(multiply, add)`. */
  name: string;
  calls: number;
  /** Milliseconds on the device's own clock. */
  time: number;
  /** Bytes read and written, counting a broadcast element once. */
  bytes: number;
  /** Zero if the clock did not move. */
  gigabytes_per_second: number;
}

export interface Profiler extends Disposable {}

/** Times all the work that its device queues, until it is finished or disposed. It belongs to no scope. */
export class Profiler {
  #handle: ProfilerHandle | undefined;

  static {
    defineDisposal(this);
  }

  /** @internal */
  constructor(gpu: Gpu) {
    this.#handle = new ProfilerHandle(gpu);
  }

  /** Stops timing, and waits for the work that is queued. */
  async finish(): Promise<Profile> {
    const handle = this.#handle;
    if (!handle) throw new Error("finish: the profiler has been finished or disposed");
    this.#handle = undefined;
    return (await handle.finish()) as Profile;
  }

  /** Stops timing, and gives no profile. */
  dispose(): void {
    this.#handle?.free();
    this.#handle = undefined;
  }
}
