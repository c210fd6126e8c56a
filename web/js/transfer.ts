// Moving bytes into and out of the device's buffers, with no stop in WebAssembly memory.

import { describe } from "./checks.js";

type Place = readonly [buffer: GPUBuffer, offset: number];

/** Writes `bytes` at the start of a buffer, padded to whole words as the queue requires. */
export function upload(device: GPUDevice, bytes: Uint8Array, to: GPUBuffer): void {
  const whole = bytes.length - (bytes.length % 4);
  device.queue.writeBuffer(to, 0, bytes.subarray(0, whole));
  if (whole < bytes.length) {
    const last = new Uint8Array(4);
    last.set(bytes.subarray(whole));
    device.queue.writeBuffer(to, whole, last);
  }
}

export function copy(device: GPUDevice, from: Place, to: Place, bytes: number): void {
  const encoder = device.createCommandEncoder({ label: "wgarray exchange" });
  encoder.copyBufferToBuffer(...from, ...to, bytes);
  device.queue.submit([encoder.finish()]);
}

/** Refuses a buffer or a range that WebGPU would refuse only later, and only in the console. */
export function checkBuffer(
  op: string,
  buffer: GPUBuffer,
  usage: "COPY_SRC" | "COPY_DST",
  offset: number,
  bytes: number,
): void {
  if (!(buffer instanceof GPUBuffer)) {
    throw new TypeError(`${op}: needs a GPUBuffer, not ${describe(buffer)}`);
  }
  if (!(buffer.usage & GPUBufferUsage[usage])) {
    throw new Error(`${op}: the buffer lacks the usage ${usage}`);
  }
  if (buffer.mapState !== "unmapped") throw new Error(`${op}: the buffer is mapped`);
  if (typeof offset !== "number" || offset < 0 || offset % 4 !== 0 || bytes % 4 !== 0) {
    const given = `offset ${describe(offset)} and size ${bytes}`;
    throw new RangeError(`${op}: ${given} must be multiples of 4 bytes, and not negative`);
  }
  if (offset + bytes > buffer.size) {
    const span = `${bytes} bytes at offset ${offset}`;
    throw new RangeError(`${op}: ${span} overrun a buffer of ${buffer.size} bytes`);
  }
}
