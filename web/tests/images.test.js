// Arrays from bitmaps, videos and canvases, in a page and in a worker.

import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";

import { colorsAt } from "./browser.js";
import { assertRefused, page } from "./page.js";

/** Gives the page `painted`, and makes each way into or out of JavaScript's memory count itself. */
function setUp() {
  /** An opaque canvas whose neighbouring pixels all differ, and its bytes. */
  window.painted = (width, height, canvas = document.createElement("canvas")) => {
    const level = (_, n) => (n % 4 === 3 ? 255 : (n * 37) % 251);
    const bytes = Uint8ClampedArray.from({ length: width * height * 4 }, level);
    Object.assign(canvas, { width, height });
    canvas.getContext("2d").putImageData(new ImageData(bytes, width), 0, 0);
    return [canvas, [...bytes]];
  };
  window.trips = 0;
  for (const [{ prototype }, name] of [
    [GPUQueue, "writeBuffer"],
    [GPUQueue, "writeTexture"],
    [GPUBuffer, "getMappedRange"],
    [CanvasRenderingContext2D, "getImageData"],
    [OffscreenCanvasRenderingContext2D, "getImageData"],
    [VideoFrame, "copyTo"],
  ]) {
    const original = prototype[name];
    prototype[name] = function (...args) {
      window.trips++;
      return original.apply(this, args);
    };
  }
}

beforeEach(() => page.evaluate(setUp));

test("each kind of image gives its bytes, with no trip through JavaScript", async () => {
  const got = await page.evaluate(async () => {
    const found = [];
    // Rows of 64 pixels need no padding.
    for (const [width, height] of [
      [1, 1],
      [64, 2],
      [67, 3],
    ]) {
      const [canvas, bytes] = painted(width, height);
      const img = Object.assign(new Image(9, 9), { src: canvas.toDataURL() });
      await img.decode();
      const images = [
        canvas,
        painted(width, height, new OffscreenCanvas(1, 1))[0],
        await createImageBitmap(canvas),
        new VideoFrame(canvas, { timestamp: 0 }),
        new ImageData(new Uint8ClampedArray(bytes), width),
        img,
      ];
      for (const image of images) {
        const before = trips;
        const x = gpu.array_from_image(image, "uint8");
        const taken = trips - before;
        // The array has the image as it was at the call.
        image.close?.();
        image.getContext?.("2d").reset();
        const actual = [x.dtype, x.shape, taken, [...(await x.read())]];
        found.push([`${image}`, actual, ["uint8", [height, width, 4], 0, bytes]]);
      }
    }
    return found;
  });
  assert.equal(got.length, 18);
  for (const [kind, actual, expected] of got) assert.deepEqual(actual, expected, kind);
});

test("floats run from 0 to 1, alpha is straight, and a drawn array comes back", async () => {
  const [floats, named, drawn, leaked] = await page.evaluate(async () => {
    const data = new ImageData(new Uint8ClampedArray([255, 0, 51, 102]), 1);
    const bitmap = await createImageBitmap(data, { premultiplyAlpha: "none" });
    const canvas = new OffscreenCanvas(1, 1);
    const results = await gpu.scope(() => {
      gpu
        .array(
          [
            [
              [1, 2, 3],
              [4, 5, 6],
            ],
          ],
          "uint8",
        )
        .draw(canvas);
      return Promise.all([
        gpu.array_from_image(bitmap).tolist(),
        gpu.array_from_image(bitmap, { dtype: "float64" }).tolist(),
        gpu.array_from_image(canvas, "uint8").tolist(),
      ]);
    });
    return [...results.map(([row]) => row.flat()), gpu.stats().bytes_live];
  });
  assert.deepEqual(floats, [1, 0, 0.2, 0.4].map(Math.fround));
  assert.deepEqual(named, [1, 0, 0.2, 0.4]);
  assert.deepEqual(drawn, [1, 2, 3, 255, 4, 5, 6, 255]);
  assert.equal(leaked, 0);
});

test("a pixel's products do not depend on whether the factor is whole", async () => {
  const got = await page.evaluate(async () => {
    const image = new ImageData(new Uint8ClampedArray([200, 0, 0, 255]), 1);
    const red = gpu.array_from_image(image).slice(0, 0, 0);
    const products = await Promise.all([1.9, 2, 2.1].map((gain) => red.multiply(gain).item()));
    return [red.dtype, products.map((x) => Math.round(255 * x))];
  });
  assert.deepEqual(got, ["float32", [380, 400, 420]]);
});

test("a playing video, and a camera's YUV frame, give their colours", async () => {
  const [video, frame] = await page.evaluate(async () => {
    const describe = async (x) => [x.shape, await x.slice("3, 3").tolist()];
    const canvas = Object.assign(document.createElement("canvas"), { width: 16, height: 8 });
    const context = Object.assign(canvas.getContext("2d"), { fillStyle: "#3060c0" });
    const painting = setInterval(() => context.fillRect(0, 0, 16, 8), 20);
    const player = document.createElement("video");
    Object.assign(player, { srcObject: canvas.captureStream(), muted: true, width: 300 });
    await Promise.all([
      player.play(),
      new Promise((shown) => player.requestVideoFrameCallback(shown)),
    ]);
    clearInterval(painting);

    // In video's range, a luma of 235 with no chroma is white.
    const planes = new Uint8Array(96).fill(128).fill(235, 0, 64);
    const yuv = new VideoFrame(planes, {
      format: "I420",
      codedWidth: 8,
      codedHeight: 8,
      timestamp: 0,
    });
    const arrays = [player, yuv].map((image) => gpu.array_from_image(image, "uint8"));
    yuv.close();
    return Promise.all(arrays.map(describe));
  });
  assert.deepEqual(video, [
    [8, 16, 4],
    [0x30, 0x60, 0xc0, 255],
  ]);
  assert.deepEqual(frame, [
    [8, 8, 4],
    [255, 255, 255, 255],
  ]);
});

test("an image that cannot be read is refused, and the device goes on", async () => {
  await assertRefused(
    [() => gpu.array_from_image(), /needs an ImageBitmap, .* not undefined/],
    [() => gpu.array_from_image({ width: 1, height: 1 }), /not an instance of Object/],
    [() => gpu.array_from_image(new ImageData(1, 1), "int32"), /"uint8" or a float, not "int32"/],
    [() => gpu.array_from_image(new ImageData(1, 1), { flip: true }), /no option flip/],
    [() => gpu.array_from_image(new Image(5, 5)), /HTMLImageElement has no pixels/],
    [() => gpu.array_from_image(document.createElement("video")), /not yet loaded/],
    [() => gpu.array_from_image(new ImageData(40_000, 1)), /40000×1, but the limit is \d+/],
    [
      async () => {
        // The tests' own server, under another name, is another origin.
        const src = `http://localhost:${location.port}/pages/icon.svg`;
        const img = Object.assign(new Image(), { src });
        await img.decode();
        return gpu.array_from_image(img);
      },
      /the browser refused the image: SecurityError/,
    ],
    [
      async () => {
        const bitmap = await createImageBitmap(new ImageData(1, 1));
        bitmap.close();
        return gpu.array_from_image(bitmap);
      },
      /ImageBitmap has no pixels/,
    ],
  );
  // Chromium also warns of the image that it refuses.
  page.complaints = page.complaints.filter((text) => !text.startsWith("CopyExternalImage"));
  const after = () => gpu.array_from_image(painted(1, 1)[0], "uint8").sum().item();
  assert.equal(await page.evaluate(after), 37 + 74 + 255);
});

test("a worker filters a bitmap onto the page's canvas", async () => {
  await page.evaluate(async () => {
    const source = `import { Device } from "${location.origin}/dist/index.js";
      onmessage = async ({ data: [bitmap, canvas] }) => {
        const gpu = await Device.request();
        gpu.subtract(1, gpu.array_from_image(bitmap).slice("..., :3")).draw(canvas);
        await gpu.sync();
        requestAnimationFrame(() => requestAnimationFrame(postMessage.bind(self)));
      };`;
    const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
    const worker = new Worker(url, { type: "module" });
    document.body.innerHTML =
      '<canvas style="width: 200px; height: 100px; image-rendering: pixelated"></canvas>';
    const canvas = document.querySelector("canvas").transferControlToOffscreen();
    const parts = [await createImageBitmap(painted(2, 1)[0]), canvas];
    worker.postMessage(parts, parts);
    await new Promise((drawn, failed) =>
      Object.assign(worker, { onmessage: drawn, onerror: failed }),
    );
  });
  const halves = [
    [0.25, 0.5],
    [0.75, 0.5],
  ];
  assert.deepEqual(await colorsAt(page.locator("canvas"), halves), [
    [255, 218, 181],
    [107, 70, 33],
  ]);
});
