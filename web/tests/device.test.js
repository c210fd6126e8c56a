// The profiler, a page's textures, lent buffers, and questions about dtypes and shapes.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertRefused, page } from "./page.js";

test("the profiler lists what ran while it did", async () => {
  const profile = await page.evaluate(async () => {
    const x = gpu.linspace(0, 1, 1 << 18).eval();
    const profiler = gpu.profiler();
    for (let n = 0; n < 3; n++) x.sin().eval();
    x.cos().eval();
    const finished = profiler.finish();
    x.exp().eval();
    return finished;
  });
  const rows = profile.kernels.map(({ name, calls, bytes }) => [name, calls, bytes]);
  // prettier-ignore
  assert.deepEqual(rows.toSorted(), [["map(cos)", 1, 2 << 20], ["map(sin)", 3, 6 << 20]]);
  const [first, second] = profile.kernels;
  assert.ok(first.time >= second.time && first.time > 0);
  assert.ok(Math.abs(profile.total - first.time - second.time) < 1e-6);
  assert.ok(Math.abs((first.gigabytes_per_second * first.time * 1e6) / first.bytes - 1) < 1e-6);
  assert.match(profile.summary, /calls .*\n.*map\(/);
  assert.equal(JSON.parse(profile.chrome_trace).traceEvents.length, 4);
});

test("a device has one profiler at a time", async () => {
  await page.evaluate(() => void (window.profiler = gpu.profiler()));
  await assertRefused(
    [() => gpu.profiler(), /profiler: another one is running/],
    [() => (profiler[Symbol.dispose](), profiler.finish()), /has been finished or disposed/],
    [async () => (await Device.request({ webgpu_limits: true })).profiler(), /TIMESTAMP_QUERY/],
  );
  assert.deepEqual(await page.evaluate(async () => (await gpu.profiler().finish()).kernels), []);
});

test("pictures pass to and from a page's textures", async () => {
  const got = await page.evaluate(async () => {
    const { COPY_SRC, COPY_DST } = GPUTextureUsage;
    window.texture = (format, size = [2, 1], usage = COPY_SRC | COPY_DST) =>
      gpu.webgpu.createTexture({ format, size, usage });

    const bgra = texture("bgra8unorm-srgb");
    gpu.array([[[1, 0.2, 0], [0, 2, -1]]]).write_to_texture(bgra); // prettier-ignore
    const usage = GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ;
    const buffer = gpu.webgpu.createBuffer({ size: 8, usage });
    const encoder = gpu.webgpu.createCommandEncoder();
    encoder.copyTextureToBuffer({ texture: bgra }, { buffer }, [2, 1]);
    gpu.webgpu.queue.submit([encoder.finish()]);
    await buffer.mapAsync(GPUMapMode.READ);

    const layers = texture("r16sint", [3, 1, 2]);
    const layout = { bytesPerRow: 6, rowsPerImage: 1 };
    gpu.webgpu.queue.writeTexture(
      { texture: layers },
      Int16Array.of(1, -2, 3, 4, 5, 6),
      layout,
      [3, 1, 2],
    );
    return [
      [...new Uint8Array(buffer.getMappedRange())],
      await gpu.array_from_texture(bgra, "uint8").tolist(),
      await gpu.array_from_texture(layers, "int16").tolist(),
    ];
  });
  // prettier-ignore
  assert.deepEqual(got, [
    [0, 51, 255, 255, 0, 255, 0, 255],
    [[[255, 51, 0, 255], [0, 255, 0, 255]]],
    [[[1, -2, 3]], [[4, 5, 6]]],
  ]);
  await assertRefused(
    [() => gpu.ones([1, 2]).write_to_texture({}), /write_to_texture: needs a GPUTexture/],
    [() => gpu.ones([2, 2]).write_to_texture(texture("r32float")), /shape \[2, 2\] does not fit/],
    [() => gpu.array_from_texture(texture("r8uint", [1], 2), "uint8"), /lacks the usage COPY_SRC/],
    [() => gpu.array_from_texture(texture("r8uint"), "float32"), /holds uint8, not float32/],
    [() => gpu.array_from_texture(texture("rgb10a2unorm"), "uint8"), /channels of rgb10a2unorm/],
  );
});

test("with_buffer lends the array's own memory", async () => {
  const got = await page.evaluate(() => {
    const x = gpu.arange(5).multiply(2).astype("int16");
    const [size, copy] = x.with_buffer(({ buffer, size: bytes }) => {
      x.dispose();
      return [bytes, gpu.array_from_buffer(buffer, 5, "int16")];
    });
    return Promise.all([size, copy.tolist()]);
  });
  assert.deepEqual(got, [12, [0, 2, 4, 6, 8]]);
  await assertRefused(
    [() => gpu.ones(0).with_buffer(() => {}), /with_buffer: the array is empty/],
    [() => gpu.ones(1).with_buffer(async () => {}), /needs a synchronous function/],
    [() => gpu.ones(1).with_buffer(() => JSON.parse("{")), /JSON/],
  );
});

test("kinds of dtypes, broadcast shapes, colour maps, reads and notes", async () => {
  const got = await page.evaluate(async () => {
    const kinds = ["bool", "signed integer", "unsigned integer", "integral", "real floating"];
    const dtypes = ["bool", "int8", "uint64", "float16", gpu.ones(1, "complex64")];
    const { reads } = gpu.stats();
    const colours = await gpu.array([0, 5]).colormap("gray", [0, 10]).tolist();
    let long = gpu.ones(1);
    for (let n = 0; n < 5000; n++) long = long.sin();
    return {
      kinds: [...kinds, "complex floating", "numeric"].map((kind) =>
        dtypes.map((dtype) => Number(gpu.isdtype(dtype, kind))).join(""),
      ),
      shapes: [gpu.broadcast_shapes([2, 1], 3, []), gpu.broadcast_shapes()],
      colours,
      itemsize: dtypes[4].itemsize,
      reads: gpu.stats().reads - reads,
      notes: [gpu.ones(1), long].map((x) => x.explain().notes.length > 0),
    };
  });
  // prettier-ignore
  assert.deepEqual(got, {
    kinds: ["10000", "01000", "00100", "01100", "00010", "00001", "01111"],
    shapes: [[2, 3], []],
    colours: [[0, 0, 0], [0.5, 0.5, 0.5]],
    itemsize: 8,
    reads: 1,
    notes: [false, true],
  });
  await assertRefused(
    [() => gpu.isdtype("int8", "whole"), /isdtype: there is no kind "whole"/],
    [() => gpu.broadcast_shapes(2, 3), /broadcast_shapes: .*\[2\].*\[3\]/],
    [() => gpu.broadcast_shapes([-1]), /broadcast_shapes: each argument must be/],
  );
});
