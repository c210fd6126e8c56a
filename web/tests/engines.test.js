// What differs between Chromium, Firefox and Deno, in each of them: shaders that fail, kernels and images.

import assert from "node:assert/strict";
import { after, afterEach, before, beforeEach, describe, test } from "node:test";
import { inflateSync } from "node:zlib";

import { ENGINE_NAMES, start } from "./engines.js";

// Firefox gives only the kind of a mistake.
const REFUSED = /^the device failed: the shader of `.+` did not compile.*(sabotage|Parsing error)/s;

/** Opens `gpu`, on which no shader that takes a sine compiles while `sabotage` is set. */
async function openSabotaged() {
  globalThis.gpu = await openDevice({ tuning: "cpu" });
  globalThis.sabotage = true;
  const create = gpu.webgpu.createShaderModule.bind(gpu.webgpu);
  gpu.webgpu.createShaderModule = ({ code, label }) => {
    const mistake = sabotage && /\bsin_/.test(code) ? "const broken = sabotage;" : "";
    return create({ code: code + mistake, label });
  };
  globalThis.outcomes = (...arrays) =>
    Promise.all(arrays.map((x) => x.tolist().catch((error) => error.message)));
  globalThis.x = gpu.array([0, 1, 2]);
}

/** Each outcome must equal its list, or match its pattern. */
function assertOutcomes(outcomes, expected) {
  assert.equal(outcomes.length, expected.length);
  for (const [n, want] of expected.entries()) {
    if (want instanceof RegExp) assert.match(String(outcomes[n]), want, `outcome ${n}`);
    else assert.deepEqual(outcomes[n], want, `outcome ${n}`);
  }
}

for (const name of ENGINE_NAMES) {
  describe(name, () => {
    let engine;
    before(async () => (engine = await start(name)));
    after(() => engine.close());
    beforeEach(() => engine.evaluate(openSabotaged));
    afterEach(() => engine.evaluate(() => gpu.dispose()));

    test("a failed shader spoils its results, and no others of its batch", async () => {
      const got = await engine.evaluate(async () => {
        await x.add(1).read();
        const cached = x.add(2).eval();
        const bad = x.sin().eval();
        const fresh = x.multiply(x).eval();
        const state = gpu.array([5, 6, 7]);
        state.assign("1:", 9).eval();
        const derived = [bad.add(2).eval(), bad.sum(), gpu.concat([x, bad]), bad.slice("1:")];
        const outOfRange = x.take(gpu.array([7], "int32")).eval();
        return outcomes(cached, fresh, state, x, outOfRange, bad, ...derived);
      });
      const good = [[2, 3, 4], [0, 1, 4], [5, 9, 9], [0, 1, 2], /index 7 is out of range/];
      assertOutcomes(got, [...good, ...Array(5).fill(REFUSED)]);
    });

    test("it spoils no other result of its evaluation, though they share buffers", async () => {
      const got = await engine.evaluate(async () => {
        // Kernels of different shapes do not merge, but pass their buffers on to each other.
        const chain = (first) => first.cumulative_sum(-1).cumulative_sum(-1).cumulative_sum(-1);
        const starts = [x.add(1), x.reshape([1, 3]).sin(), x.reshape([1, 1, 3]).square()];
        const results = starts.map(chain);
        gpu.eval(...results);
        return outcomes(...results);
      });
      assertOutcomes(got, [[1, 5, 15], REFUSED, [[[0, 1, 7]]]]);
    });

    test("an update in place keeps the error, and one by a failed shader gets it", async () => {
      const got = await engine.evaluate(async () => {
        const [bad, updated, kept] = [x.sin().eval(), gpu.array([1, 1, 1]), gpu.array([1, 1, 1])];
        const copy = kept.copy();
        bad.assign("0", 4).eval();
        gpu.scope(() => void updated.assign(":2", x.slice(":2").sin()).eval());
        gpu.scope(() => void kept.assign(":2", x.slice(":2").sin()).eval());
        const early = await outcomes(bad, updated, kept, copy);
        return [...early, ...(await outcomes(bad.assign("1", 5), updated.add(1)))];
      });
      assertOutcomes(got, [REFUSED, REFUSED, REFUSED, [1, 1, 1], REFUSED, REFUSED]);
    });

    test("each use fails, sync tells of it once, and a later use compiles again", async () => {
      const got = await engine.evaluate(async () => {
        const synced = () => gpu.sync().then(() => "fine", String);
        const uses = [...(await outcomes(x.sin(), x.sin())), ...(await outcomes(x.sin()))];
        const afterReads = await synced();
        x.sin().eval();
        const unread = [await synced(), await synced()];
        globalThis.sabotage = false;
        return [...uses, afterReads, ...unread, ...(await outcomes(x.sin().greater(0.5)))];
      });
      const synced = ["fine", /did not compile/, "fine"];
      assertOutcomes(got, [REFUSED, REFUSED, REFUSED, ...synced, [false, true, true]]);
    });

    test("a loop of new shaders takes few submissions, and one once they are known", async () => {
      const [first, again, value] = await engine.evaluate(async () => {
        let count = 0;
        const submit = gpu.webgpu.queue.submit.bind(gpu.webgpu.queue);
        gpu.webgpu.queue.submit = (buffers) => (count++, submit(buffers));
        async function loop() {
          let state = x;
          count = 0;
          for (let step = 0; step < 30; step++) state = state.add(2).eval().subtract(1).eval();
          return [await state.tolist(), count];
        }
        const [[, before], [result, later]] = [await loop(), await loop()];
        return [before, later, result];
      });
      assert.deepEqual([first, again, value], [3, 1, [30, 31, 32]]);
    });

    if (name === "deno") {
      test("an OffscreenCanvas is drawn on, and an image is refused with advice", async () => {
        const [png, refusal] = await engine.evaluate(async () => {
          const canvas = new OffscreenCanvas(1, 1);
          gpu.array([[[1, 2, 3]]], "uint8").draw(canvas);
          const bytes = await (await canvas.convertToBlob()).bytes();
          return [[...bytes], await Promise.try(() => gpu.array_from_image(canvas)).catch(String)];
        });
        // A PNG's row is its filter and then its pixels. No filter changes the first pixel.
        const file = Buffer.from(png);
        const row = inflateSync(file.subarray(file.indexOf("IDAT") + 4));
        assert.deepEqual([...row.subarray(1)], [1, 2, 3, 255]);
        assert.match(refusal, /cannot copy images; give their pixels to `array`/);
      });
    } else {
      test("translucent ImageData, a drawn canvas and a VideoFrame give their bytes", async () => {
        const got = await engine.evaluate(async () => {
          const data = new ImageData(new Uint8ClampedArray([9, 99, 199, 3]), 1);
          const canvas = new OffscreenCanvas(1, 1);
          gpu.array([[[1, 2, 3]]], "uint8").draw(canvas);
          const layout = { format: "RGBA", codedWidth: 1, codedHeight: 1, timestamp: 0 };
          const frame = new VideoFrame(new Uint8Array([4, 5, 6, 255]), layout);
          const arrays = [data, canvas, frame].map((image) => gpu.array_from_image(image, "uint8"));
          frame.close();
          return (await outcomes(...arrays)).flat(3);
        });
        assert.deepEqual(got, [9, 99, 199, 3, 1, 2, 3, 255, 4, 5, 6, 255]);
      });
    }

    test("a custom kernel may name 64-bit types, and a mistake in it is only an error", async () => {
      const got = await engine.evaluate(async () => {
        const define = (body) =>
          gpu.elementwise_kernel({ name: "k", signature: "x: f64 -> y: i64", body });
        const kernel = await define("let u16: f64 = add_f64(x, x); y = i64_from_f64(u16);");
        const mistake = await define("let a: f64 = x;\ny = zz;").catch((error) => error.message);
        return [...(await outcomes(kernel.call(x.astype("float64")).astype("int32"))), mistake];
      });
      assertOutcomes(got, [[0, 2, 4], /^k: in the body, at 2:5: .*zz/s]);
    });
  });
}
