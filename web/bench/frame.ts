// What a frame costs the page: a prepared step of 20 kernels, against the same in raw WebGPU calls.

import { Device, type NDArray } from "../dist/index.js";
import DIFFUSE from "../../benches/speed/hand/diffuse.wgsl?raw";

const [CELLS, KERNELS, DT] = [256, 20, 0.001];
/** A browser's clock moves in steps as long as a frame, so only the sum of many is exact. */
const [ROUNDS, FRAMES] = [7, 300];
const MAX_RATIO = 2;

export const FRAME = `prepared frame of ${KERNELS} kernels`;

interface Side {
  /** Queues and submits one frame. */
  frame(): void;
  read(): Promise<ArrayLike<number>>;
}

function prepared(gpu: Device, start: Float32Array): Side {
  let u = gpu.array(start);
  const step = gpu.prepare([u, DT], (v: NDArray, dt) => {
    for (let k = 0; k < KERNELS; k++) {
      v = v.add(v.roll(1, 0).add(v.roll(-1, 0)).subtract(v.multiply(2)).multiply(dt));
    }
    return v;
  });
  const launched = gpu.launches(() => step.run(u, DT).dispose())[1].kernels.length;
  if (launched !== KERNELS) throw new Error(`${FRAME}: it has ${launched}`);
  return {
    frame() {
      const old = u;
      u = step.run(old, DT);
      old.dispose();
      gpu.check();
    },
    read: () => u.read("float32"),
  };
}

function raw(gpu: Device, start: Float32Array): Side {
  const device = gpu.webgpu;
  const { STORAGE, UNIFORM, COPY_SRC, COPY_DST } = GPUBufferUsage;
  const field = () =>
    device.createBuffer({ size: 4 * CELLS, usage: STORAGE | COPY_SRC | COPY_DST });
  const [a, b, dt] = [
    field(),
    field(),
    device.createBuffer({ size: 4, usage: UNIFORM | COPY_DST }),
  ];
  const module = device.createShaderModule({ code: DIFFUSE });
  const pipeline = device.createComputePipeline({ layout: "auto", compute: { module } });
  const bind = (...buffers: GPUBuffer[]) =>
    device.createBindGroup({
      layout: pipeline.getBindGroupLayout(0),
      entries: buffers.map((buffer, binding) => ({ binding, resource: { buffer } })),
    });
  const [groups, numbers] = [[bind(dt, a, b), bind(dt, b, a)], Float32Array.of(DT)];
  device.queue.writeBuffer(a, 0, start);
  return {
    frame() {
      device.queue.writeBuffer(dt, 0, numbers);
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      for (let k = 0; k < KERNELS; k++) {
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, groups[k % 2]!);
        pass.dispatchWorkgroups(CELLS / 64);
      }
      pass.end();
      device.queue.submit([encoder.finish()]);
    },
    read: () => gpu.array_from_buffer(a, CELLS, "float32").read("float32"),
  };
}

/** The mean milliseconds in a frame's calls. The device is idle before each, so none of them waits. */
async function round(gpu: Device, { frame }: Side): Promise<number> {
  let total = 0;
  for (let n = 0; n < FRAMES; n++) {
    await gpu.webgpu.queue.onSubmittedWorkDone();
    const start = performance.now();
    frame();
    total += performance.now() - start;
  }
  return total / FRAMES;
}

/** The best of several interleaved rounds for each side, whose results are checked. */
export async function timeFrame() {
  const gpu = await Device.request();
  // A wave that fits the ring keeps its shape, and each step scales it by one factor.
  const angle = (2 * Math.PI * 8) / CELLS;
  const start = Float32Array.from({ length: CELLS }, (_, i) => Math.sin(angle * i));
  const factor = (1 - DT * (2 - 2 * Math.cos(angle))) ** (ROUNDS * FRAMES * KERNELS);

  const sides = [prepared(gpu, start), raw(gpu, start)];
  const best = [Infinity, Infinity];
  for (let k = 0; k < ROUNDS; k++) {
    for (const [n, side] of sides.entries()) best[n] = Math.min(best[n]!, await round(gpu, side));
  }
  for (const side of sides) {
    const found = Array.from(await side.read());
    const isRight = found.every((x, i) => Math.abs(x - factor * start[i]!) < factor / 100);
    if (!isRight) throw new Error(`${FRAME}: a result is wrong`);
  }
  gpu.dispose();

  const [ms, rawMs] = best as [number, number];
  const ratio = ms / rawMs;
  const times = `${(ms * 1e3).toFixed(0)} µs, and ${(rawMs * 1e3).toFixed(0)} µs in raw WebGPU calls`;
  const verdict = `${ratio.toFixed(2)}×, for a target of at most ${MAX_RATIO}×`;
  return { ms, rawMs, ratio, text: `A ${FRAME} costs the page ${times}: ${verdict}.` };
}
