// Writes through `slice_mut`, and the error for a write that only changes a temporary slice.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertRefused, page } from "./page.js";

test("a write through slice_mut changes the array", async () => {
  const got = await page.evaluate(async () => {
    const a = gpu.zeros([2, 3], "int32");
    const before = a.copy();
    a.slice_mut(0).assign(gpu.arange(1, 4));
    a.slice_mut(1, "1:").fill(8);
    const flipped = a
      .slice_mut(":, ::-2")
      .add_assign(1)
      .multiply_assign(gpu.array([10, 1], "int32"));
    flipped.slice_mut(1, 1).fill(5);
    const part = flipped.to_array();
    a.slice_mut(a.greater(10)).fill(0);
    gpu.prepare([a], (x) => void x.slice_mut(1).bitwise_left_shift_assign(1)).run(a);
    await gpu.sync();
    return Promise.all([a, part, before].map((x) => x.flatten().tolist()));
  });
  // prettier-ignore
  assert.deepEqual(got, [[2, 2, 0, 10, 16, 0], [40, 2, 90, 5], [0, 0, 0, 0, 0, 0]]);
  await assertRefused(
    [
      () => gpu.arange(3).slice_mut("1:").multiply_assign(1.5),
      /is float32, but the array is int32/,
    ],
    [() => gpu.arange(3).slice_mut(3).fill(1), /out of range/],
  );
});

test("a lost write is an error, once, of the next read, check or sync", async () => {
  const got = await page.evaluate(async () => {
    const a = gpu.zeros([2, 2]);
    const writes = [
      () => a.slice(0).assign(1, 5),
      () => a.slice(0).slice("1:").dynamic_assign(0, 5),
      () => a.slice(0).slice_mut(1).fill(5),
      () => gpu.scope(() => void a.slice(0).assign(1, 5)),
    ];
    const reports = [() => a.tolist(), () => a.sum().item(), () => gpu.check(), () => gpu.sync()];
    const found = [];
    for (const write of writes) {
      for (const report of reports) {
        write();
        found.push([await refusal(report), await a.sum().item()]);
      }
    }
    return found;
  });
  for (const [message, sum] of got) {
    assert.match(message, /a write was lost.*slice_mut/);
    assert.equal(sum, 0);
  }
});

test("a write into a slice that is used is no error", async () => {
  const got = await page.evaluate(async () => {
    const a = gpu.zeros([2, 2]);
    const written = (n) => a.slice(n).assign(1, 5);
    const found = [await written(0).tolist()];
    found.push((await Promise.all([written(0), a].reverse().map((x) => x.tolist())))[1]);
    for (const row of [written(0), written(1)]) found.push(await row.tolist());

    const later = written(0);
    await gpu.ones(1).item();
    found.push(await later.tolist());

    const [own, kept] = [a.slice(0).copy().assign(1, 5), gpu.scope(() => written(0).keep())];
    await refusal(() => gpu.scope(() => [written(0), a.sum(9)]));
    gpu.check();
    found.push(await own.tolist(), await kept.tolist());
    found.push(
      await gpu
        .prepare([a], (x) => x.slice(0).assign(1, 5))
        .run(a)
        .tolist(),
    );
    await gpu.sync();
    return found;
  });
  for (const row of got) assert.deepEqual(row, [0, 5]);
});

test("a write with a bad index throws once, and leaves the old value", async () => {
  const got = await page.evaluate(async () => {
    const a = gpu.arange(3).eval();
    a.assign([gpu.array([0, 7], "int32")], 9);
    return [await refusal(() => a.tolist()), await a.tolist()];
  });
  assert.match(got[0], /index 7 is out of range/);
  assert.deepEqual(got[1], [0, 1, 2]);
});
