// `.safetensors` files and bfloat16. The format's Python package writes the inputs and reads the outputs.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { page } from "./page.js";

function python(program, given = null) {
  const prelude = "import json, sys, ml_dtypes, numpy as np, safetensors, safetensors.numpy";
  const script = `${prelude}\ngiven = json.load(sys.stdin)\n${program}\njson.dump(result, sys.stdout)`;
  return JSON.parse(execFileSync("python", ["-c", script], { input: JSON.stringify(given) }));
}

test("each dtype of the format loads, and is saved as it was", async () => {
  const file = python(`
names = "? i1 i2 i4 i8 u1 u2 u4 u8 f2 bfloat16 f4 f8 c8".split()
arrays = {np.dtype(name).name: np.arange(3).astype(name).reshape(3, 1) for name in names}
result = list(safetensors.numpy.save(arrays, {"format": "np"}))`);
  const { found, saved } = await page.evaluate(async (bytes) => {
    const reader = gpu.parse_safetensors(new Uint8Array(bytes));
    const arrays = Object.fromEntries(reader.names.map((name) => [name, reader.get(name)]));
    const describe = async ([name, x]) => [
      name === x.dtype,
      x.shape,
      await x.astype("bool").tolist(),
    ];
    return {
      found: await Promise.all(Object.entries(arrays).map(describe)),
      saved: [...(await gpu.to_safetensors(arrays, { metadata: reader.metadata }))],
    };
  }, file);
  assert.deepEqual(found, Array(14).fill([true, [3, 1], [[false], [true], [true]]]));
  const same = "a, b = (dict(safetensors.deserialize(bytes(x))) for x in given); result = a == b";
  assert.equal(python(same, [file, saved]), true);
});

test("a damaged file is refused with its cause, and an unknown dtype spoils one tensor", async () => {
  const [messages, value] = await page.evaluate(async () => {
    const text = (words) => new TextEncoder().encode(words);
    const file = (table, size) => {
      const json = text(JSON.stringify(table));
      return Uint8Array.of(json.length, ...Array(7).fill(0), ...json, ...Array(size).fill(0));
    };
    const x = { dtype: "F32", shape: [1], data_offsets: [0, 4] };
    const mixed = gpu.parse_safetensors(
      file({ x, y: { ...x, dtype: "F8_E4M3", data_offsets: [4, 5] } }, 5),
    );
    const attempts = [
      text("version https://git-lfs"),
      text("<!DOCTYPE html>"),
      file({ x }, 4).slice(0, 20),
      file({ x }, 3),
      file({ x: { ...x, shape: [2] } }, 4),
      file({ x: { ...x, data_offsets: [4, 8] } }, 8),
      file({ x: null }, 0),
    ].map((bytes) => () => gpu.parse_safetensors(bytes));
    const message = (attempt) => Promise.try(attempt).catch((error) => error.message);
    return [
      await Promise.all([...attempts, () => mixed.get("y")].map(message)),
      await mixed.get("x").item(),
    ];
  });
  const causes = [
    /LFS/,
    /DOCTYP/,
    /within its header/,
    /take 4 bytes, but it has 3/,
    /fit its shape/,
  ];
  causes.push(/starts at 4/, /needs a dtype/, /"y".*F8_E4M3/);
  causes.forEach((cause, n) => assert.match(messages[n], cause));
  assert.equal(value, 0);
});

test("bfloat16 comes from numbers or from its bits, and goes back to either", async () => {
  const found = await page.evaluate(async () => {
    const x = gpu.array([1.5, 257], "bfloat16");
    const fromBits = gpu.array(Uint16Array.of(0x3fc0), "bfloat16");
    const saved = gpu.parse_npy(await x.to_npy());
    return [await saved.tolist(), [...(await x.read())], await fromBits.item(), saved.dtype];
  });
  assert.deepEqual(found, [[1.5, 256], [0x3fc0, 0x4380], 1.5, "bfloat16"]);
});
