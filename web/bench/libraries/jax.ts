import { defaultDevice, getWebGPUDevice, init, jit, nn, numpy as np } from "@jax-js/jax";

import type { Formula, Library } from "../library.js";
import { dependencies } from "../package.json";
import { EPSILON, type RowName, STEPS } from "../rows.js";

// An operation consumes its arguments; `ref` lends one.
const FORMULAS: Partial<Record<RowName, Formula<np.Array>>> = {
  "a*b+c": (a, b, c) => a.mul(b).add(c),
  "sin, exp, sqrt and log chain"(a) {
    const wave = np.sin(a.ref).mul(np.exp(a.ref.neg().mul(a.ref)));
    return wave.add(np.sqrt(a.ref).mul(np.log(a.add(1))));
  },
  sum: (a) => a.sum(),
  "sum(a*b)": (a, b) => a.mul(b).sum(),
  "row sums": (a) => a.sum(1),
  "column sums": (a) => a.sum(0),
  argmax: (a) => np.argmax(a),
  // `jit` stores its results in row-major order.
  "transposed copy": (a) => a.transpose(),
  "row softmax": (a) => nn.softmax(a, 1),
  "layer norm": (a, gain, bias) => nn.standardize(a, 1, { epsilon: EPSILON }).mul(gain).add(bias),
  matmul: (a, b) => np.matmul(a, b),
  eigh(a) {
    const [values, vectors] = np.linalg.eigh(a.ref.add(a.transpose()));
    return np.matmul(vectors.ref.mul(values), vectors.transpose());
  },
  svd(a) {
    const [u, s, vh] = np.linalg.svd(a, { fullMatrices: false });
    return np.matmul(u.mul(s), vh);
  },
  "cumulative sum": (a) => np.cumsum(a, 0),
};

// `jit` writes a chain as one expression, which WGSL limits in depth, so it gets a part at a time.
const PART = 25;
const somePart = jit((x: np.Array, first: np.Array) => {
  for (let t = 0; t < PART; t++) x = x.mul(0.5).add(first.ref.add(t));
  first.dispose();
  return x;
});

function steps(x: np.Array): np.Array {
  for (let t = 0; t < STEPS; t += PART) x = somePart(x, t);
  return x;
}

export async function open(): Promise<Library<np.Array>> {
  await init("webgpu");
  defaultDevice("webgpu");
  return {
    name: "jax-js",
    version: dependencies["@jax-js/jax"],
    device: getWebGPUDevice(),
    formulas: {
      ...Object.fromEntries(Object.entries(FORMULAS).map(([name, f]) => [name, jit(f)])),
      "1,000 steps of x*0.5+t": steps,
    },
    upload: (values, shape) => np.array(values, { shape }),
    run: (formula, inputs) =>
      formula(...(inputs.map((x) => x.ref) as typeof inputs)).blockUntilReady(),
    read: (array) => array.ref.data(),
    dispose: (array) => array.dispose(),
  };
}
