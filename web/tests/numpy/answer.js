// Answers one request of the NumPy suite through the package's public API.

import { checkpoint, Complex, float, grad, jvp, value_and_grad, vjp, vmap } from "/dist/index.js";

const STORAGE = {
  bool: Uint8Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  float16: Float16Array,
  bfloat16: Uint16Array,
  float32: Float32Array,
  float64: Float64Array,
  complex64: Float32Array,
  complex128: Float64Array,
};

/** The steps that JavaScript spells differently. */
const SPELLED = {
  eval: (_, x) => x.eval().copy(),
  getitem: (_, x, index) =>
    index.some((part) => part?.dtype === "bool") ? x.get(...index) : x.slice(...index),
  repeat: (_, x, counts, named) => x[counts.dtype ? "repeat_by" : "repeat"](counts, named),
  setitem: (_, x, index, value) => x.copy().assign(index, value),
  dynamic_assign: (_, x, ...args) => x.copy().dynamic_assign(...args),
  // Only a bigint counts as an integer where neither choice is an array.
  where: (gpu, mask, ...choices) =>
    gpu.where(mask, ...choices.map((x) => (typeof x === "number" ? BigInt(x) : x))),
  broadcast_arrays: (gpu, ...args) => gpu.broadcast_arrays(args.slice(0, -1)),
  einsum: (gpu, subscripts, ...args) => gpu.einsum(subscripts, args.slice(0, -1)),
  meshgrid: (gpu, ...args) => gpu.meshgrid(args.slice(0, -1), args.at(-1)),
};

// A random step starts with a seed and the number of its draw, and is a method of the generator.
const SAMPLERS = `uniform normal integers bernoulli permutation
  choice categorical gamma beta lognormal poisson binomial sobol`;
for (const name of SAMPLERS.split(/\s+/)) {
  SPELLED[`random_${name}`] = (gpu, seed, draw, ...args) => {
    const rng = gpu.rng(seed);
    for (let n = 0; n < draw; n++) rng.uniform(0).dispose();
    return rng[name](...args);
  };
}

/** The steps that have a function. Each takes it, as one of a list, and then lists of arrays. */
const TRANSFORMATIONS = {
  grad: (f, args) => grad(f)(args),
  value_and_grad: (f, args) => value_and_grad(f)(args),
  jvp: (f, args, tangents) => jvp(f, [args], [tangents]),
  vjp(f, args, cotangents) {
    const [results, pullback] = vjp(f, args);
    return [results, ...pullback(cotangents)];
  },
  vmap: (f, args) => vmap(f)(args),
  checkpoint: (f, args) => checkpoint(f)(args),
};

/** Keeps every digit of a large integer. */
function exactly(_, parsed, { source }) {
  return typeof parsed === "number" && !Number.isSafeInteger(parsed) ? BigInt(source) : parsed;
}

export async function answer(gpu, text) {
  const request = JSON.parse(text, exactly);
  const steps = allSteps(request);
  for (const step of steps) {
    // A module's name stays only where it tells two operations apart, as in `ndimage_convolve`.
    const qualified = step.op.replaceAll(".", "_");
    step.op = qualified in SPELLED || qualified in gpu ? qualified : step.op.split(".").at(-1);
  }
  const unsupported = [
    ...steps
      .map(({ op }) => op)
      .filter((op) => !(op in SPELLED || op in TRANSFORMATIONS || op in gpu)),
    ...Object.values(request.inputs).flatMap(({ dtype }) => (dtype in STORAGE ? [] : dtype)),
  ];
  if (unsupported.length > 0) return { unsupported: unsupported[0] };

  const before = gpu.stats();
  const names = new Map();
  try {
    const outputs = await Promise.all((await run(gpu, request, names)).map(download));
    const { dispatches, compiles } = gpu.stats();
    const stats = {
      dispatches: dispatches - before.dispatches,
      compiles: compiles - before.compiles,
    };
    return { outputs, stats };
  } catch (error) {
    if (error instanceof WebAssembly.RuntimeError) throw error;
    return { error: error.message };
  } finally {
    for (const array of names.values()) array.dispose();
  }
}

async function run(gpu, { inputs, steps, outputs }, names) {
  for (const [name, { dtype, shape, data }] of Object.entries(inputs)) {
    names.set(
      name,
      gpu.array(new STORAGE[dtype](Uint8Array.fromBase64(data).buffer), shape, dtype),
    );
  }
  const lastUse = new Map(steps.flatMap((step, n) => references(step).map((name) => [name, n])));
  for (const name of outputs) lastUse.set(name, steps.length);

  for (const [n, step] of steps.entries()) {
    for (const [k, array] of [await apply(gpu, step, names)].flat().entries()) {
      names.get(step.let[k])?.dispose();
      names.set(step.let[k], array);
    }
    for (const [name, array] of names) {
      if (!(lastUse.get(name) > n) && names.delete(name)) array.dispose();
    }
  }
  const arrays = outputs.map((name) => names.get(name));
  gpu.eval(...arrays);
  return arrays;
}

/** The result of a step: an array, a list of them, or a promise. */
function apply(gpu, step, names) {
  const args = value(step.args, names);
  if (step.function) {
    const f = (list) => call(gpu, step.function, list, new Map(names));
    return gpu.scope(() => TRANSFORMATIONS[step.op](f, ...args).flat());
  }
  const named = Object.entries(step.kwargs).map(([key, json]) => [key, value(json, names)]);
  args.push(Object.fromEntries(named));
  return step.op in SPELLED ? SPELLED[step.op](gpu, ...args) : gpu[step.op](...args);
}

/** Runs the function of a transformation, whose scope releases the arrays. */
function call(gpu, { params, steps, outputs }, list, names) {
  const bind = (keys, arrays) => arrays.forEach((array, k) => names.set(keys[k], array));
  bind(params, list);
  for (const step of steps) {
    const results = apply(gpu, step, names);
    // A step that waits makes the function return a promise, which the package refuses.
    if (results instanceof Promise) return results;
    bind(step.let, [results].flat());
  }
  return outputs.map((name) => names.get(name));
}

function allSteps({ steps }) {
  return steps.flatMap((step) => [step, ...(step.function ? allSteps(step.function) : [])]);
}

function references(json) {
  if (typeof json !== "object" || json === null) return [];
  if ("params" in json) return [...json.outputs, ...references(json.steps)];
  return "ref" in json ? [json.ref] : Object.values(json).flatMap(references);
}

function value(json, names) {
  if (Array.isArray(json)) return json.map((item) => value(item, names));
  if (typeof json !== "object" || json === null) return json;
  if ("ref" in json) return names.get(json.ref);
  if ("complex" in json) return new Complex(...value(json.complex));
  return "float" in json ? float(Number(json.float)) : json.slice.join(":");
}

async function download(array) {
  const { dtype, shape } = array;
  return { dtype, shape, data: new Uint8Array((await array.read()).buffer).toBase64() };
}
