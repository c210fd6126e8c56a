// Releasing arrays, and holding memory steady.

import assert from "node:assert/strict";
import { test } from "node:test";

import { page } from "./page.js";

test("arrays are released by using, dispose, scopes and the garbage collector", async () => {
  const got = await page.evaluate(`(async () => {
    const live = () => gpu.stats().bytes_live / 4096;
    const stored = () => gpu.array(new Float32Array(1024).fill(2));
    const seen = {};
    {
      using x = stored();
      seen.within = live();
    }
    seen.after = live();

    const kept = gpu.scope(() => ({ list: [gpu.scope(() => (stored(), stored()))], other: stored().size }));
    seen.returned = live();
    const [derived, reading] = [kept.list[0].add(1), kept.list[0].max().copy()];
    kept.list[0].dispose();
    kept.list[0].dispose();
    seen.values = await gpu.scope(() => Promise.all([derived.max().item(), reading.item()]));
    seen.refused = [await refusal(() => kept.list[0].sum()), await refusal(() => derived.add(kept.list[0]))];
    await refusal(() => gpu.scope(() => stored().sum(7)));
    derived.dispose();
    reading.dispose();

    (() => void stored().add(1))();
    seen.forgotten = live() > 0;
    for (let n = 0; n < 200 && live() > 0; n++) await new Promise((later) => (gc(), setTimeout(later, 10)));
    return { ...seen, collected: live() };
  })()`);
  const disposed = "the array has been disposed, by `dispose`, `using` or a scope";
  assert.deepEqual(got, {
    within: 1,
    after: 0,
    returned: 1,
    values: [3, 2],
    refused: [`sum: ${disposed}`, `add: ${disposed}`],
    forgotten: true,
    collected: 0,
  });
});

test("a loop of 10,000 frames holds GPU and wasm memory steady", async () => {
  const { early, late, total } = await page.evaluate(async () => {
    const canvas = new OffscreenCanvas(1, 1);
    const u = gpu.zeros([16, 16]);
    const measure = () => {
      const { bytes_live, bytes_pooled, buffers_created, compiles } = gpu.stats();
      return {
        gpu: bytes_live + bytes_pooled,
        buffers_created,
        compiles,
        wasm: window.wasmMemory.buffer.byteLength,
      };
    };
    let settled;
    for (let frame = 1; frame <= 10_000; frame++) {
      await gpu.scope(() => {
        const source = gpu.array(new Float32Array(16).fill(frame % 2));
        u.assign("...", u.roll(1, 0).add(u.roll(-1, 1)).multiply(0.5).add(source));
        u.draw(canvas, { range: [0, frame] });
        return frame % 20 === 0 ? u.mean().item() : null;
      });
      if (frame === 1000) settled = measure();
    }
    return { early: settled, late: measure(), total: await u.mean().item() };
  });
  assert.deepEqual(late, early);
  assert.equal(total, 5000);
});

test("buffers that leave the pool are destroyed", async () => {
  const { created, destroyed, sums } = await page.evaluate(async () => {
    let count = 0;
    const destroy = GPUBuffer.prototype.destroy;
    GPUBuffer.prototype.destroy = function () {
      count++;
      destroy.call(this);
    };
    const total = gpu.zeros([]);
    for (let n = 1; n <= 400; n++) {
      gpu.scope(
        () =>
          void total
            .assign("...", total.add(gpu.array(new Float32Array(64 * n).fill(1)).max()))
            .eval(),
      );
    }
    gpu.scope(() => void Array.from({ length: 400 }, () => total.add(1).eval()));
    return { sums: await total.item(), created: gpu.stats().buffers_created, destroyed: count };
  });
  assert.equal(sums, 400);
  assert.ok(created > 400 && created - destroyed <= 260, `${created} made, ${destroyed} destroyed`);
});

test("past the memory budget comes an error, and then everything still works", async () => {
  const got = await page.evaluate(async () => {
    const other = await gpu.constructor.request({ memory_budget: 1 << 20 });
    const x = await gpu.arange(0, 100_000).to_device(other);
    const refused = await refusal(() => x.tile([3]).add(1).eval());
    const largest = await x.add(1).max().item();
    other.set_memory_budget(1 << 19);
    const lowered = await refusal(() => x.tile([3]).add(1).eval());
    other.set_memory_budget(null);
    const lifted = await x.tile([3]).add(1).eval().max().item();
    other.dispose();
    return { refused, lowered, largest, lifted, lost: await refusal(() => x.read()) };
  });
  assert.match(got.refused, /out of memory: .* a budget of 1048576/);
  assert.match(got.lowered, /out of memory: .* a budget of 524288/);
  assert.deepEqual([got.largest, got.lifted], [100_000, 100_000]);
  assert.match(got.lost, /the device failed/);
});

test("a device has a memory budget by default", async () => {
  const got = await page.evaluate(async () => {
    const other = await gpu.constructor.request();
    const kept = other.arange(0, 2 ** 22).eval();
    // SwiftShader's largest buffer has 1 GiB, so this array is too large only beside the first.
    const refused = await refusal(() => other.ones([2 ** 28 - 2 ** 20]).eval());
    const largest = await kept.max().item();
    other.dispose();
    return { refused, largest };
  });
  assert.match(got.refused, /out of memory: .* a budget of 1073741824/);
  assert.equal(got.largest, 2 ** 22 - 1);
});
