// The page's own use of the device: buffers, canvases and failures.

import assert from "node:assert/strict";
import { test } from "node:test";

import { colorsAt } from "./browser.js";
import { assertRefused, page } from "./page.js";

test("the page shares the device, with the features and limits that it asks for", async () => {
  const got = await page.evaluate(async () => {
    const shared = await Device.request({
      features: ["timestamp-query"],
      limits: { maxStorageBuffersPerShaderStage: 9 },
    });
    const device = shared.webgpu;
    const { COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
    const source = device.createBuffer({ size: 32, usage: COPY_SRC | COPY_DST });
    const target = device.createBuffer({ size: 20, usage: MAP_READ | COPY_DST });
    device.queue.writeBuffer(source, 8, new Float32Array([1, 2, 3, 4]));
    const x = shared.array_from_buffer(source, [2, 2], "float32", 8);
    device.queue.writeBuffer(source, 0, new Float32Array(8));
    x.T.multiply(10).write_to(target, 4);
    await target.mapAsync(GPUMapMode.READ);
    return [device.features.has("timestamp-query"), [...new Float32Array(target.getMappedRange())]];
  });
  assert.deepEqual(got, [true, [0, 10, 30, 20, 40]]);
  await page.evaluate(
    () =>
      void (window.buffer = (usage) =>
        gpu.webgpu.createBuffer({ size: 8, usage: GPUBufferUsage[usage] })),
  );
  await assertRefused(
    [() => Device.request({ features: ["warp-drive"] }), /"warp-drive"/],
    [() => Device.request({ features: ["shader-f16"] }), /lacks the features \["shader-f16"\]/],
    [
      () => Device.request({ limits: { maxBindGroups: 999 } }),
      /maxBindGroups must be 999, but is \d+/,
    ],
    [() => Device.request({ tuning: "fast" }), /tuning must be "gpu" or "cpu"/],
    [() => gpu.ones(2).write_to(window.buffer("STORAGE")), /lacks the usage COPY_DST/],
    [() => gpu.ones(2).write_to(window.buffer("COPY_DST"), 4), /8 bytes at offset 4 overrun/],
    [
      () => gpu.array_from_buffer(window.buffer("COPY_SRC"), 3, "int32"),
      /12 bytes at offset 0 overrun/,
    ],
  );
});

test("a failure never reads back as zeros", () =>
  assertRefused(
    [
      () => {
        const buffer = gpu.webgpu.createBuffer({ size: 8, usage: GPUBufferUsage.COPY_SRC });
        buffer.destroy();
        return gpu.array_from_buffer(buffer, 2, "int32").read();
      },
      /^the device failed: .*destroyed/s,
    ],
    [
      async () => {
        const other = await Device.request();
        const reading = other.ones(5).exp().read();
        other.webgpu.destroy();
        return reading;
      },
      /^the device failed/,
    ],
    [
      async () => {
        const other = await Device.request();
        const x = other.ones(5);
        other.dispose();
        return x.add(1);
      },
      /the device has been disposed/,
    ],
  ));

test("arrays are drawn to a canvas", async () => {
  const canvas = page.locator("canvas");
  const corners = [
    [0.1, 0.1],
    [0.9, 0.1],
    [0.1, 0.9],
    [0.9, 0.9],
  ];
  await page.evaluate(() => {
    document.body.innerHTML =
      '<canvas style="width: 200px; height: 200px; image-rendering: pixelated"></canvas>';
    const options = { range: [0, 20], colors: [0x0000ff, 0x00ff00, 0xff0000] };
    gpu
      .array([
        [NaN, 10],
        [99, 2],
      ])
      .draw(document.querySelector("canvas"), options);
  });
  assert.deepEqual(await colorsAt(canvas, corners), [
    [0, 0, 255],
    [0, 255, 0],
    [255, 0, 0],
    [0, 51, 204],
  ]);
  await page.evaluate(() => {
    const rgba = [
      [
        [1, 0, 0, 1],
        [0, 0.2, 0, 1],
      ],
      [
        [0, 0, 1, 1],
        [0, 0, 0, 0],
      ],
    ];
    gpu.array(rgba).draw(document.querySelector("canvas"));
  });
  assert.deepEqual(await colorsAt(canvas, corners), [
    [255, 0, 0],
    [0, 51, 0],
    [0, 0, 255],
    [255, 255, 255],
  ]);
  await assertRefused([
    () => gpu.ones(5).draw(document.querySelector("canvas")),
    /cannot show shape \[5\]/,
  ]);
});
