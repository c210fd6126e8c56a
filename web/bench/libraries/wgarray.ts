import { Device, type NDArray } from "../../dist/index.js";
import { version } from "../../package.json";
import type { Library } from "../library.js";
import { EPSILON, STEPS } from "../rows.js";

export async function open(): Promise<Library<NDArray>> {
  // The peers use the driver's math functions too.
  const gpu = await Device.request({ fast_math: true });
  return {
    name: "wgarray",
    version,
    device: gpu.webgpu,
    formulas: {
      "a*b+c": (a, b, c) => a.multiply(b).add(c),
      "sin, exp, sqrt and log chain"(a) {
        const wave = a.sin().multiply(a.negative().multiply(a).exp());
        return wave.add(a.sqrt().multiply(a.add(1).log()));
      },
      sum: (a) => a.sum(),
      "sum(a*b)": (a, b) => a.multiply(b).sum(),
      "row sums": (a) => a.sum(1),
      "column sums": (a) => a.sum(0),
      argmax: (a) => a.argmax(),
      // Evaluating a view stores it in row-major order.
      "transposed copy": (a) => a.T,
      "row softmax": (a) => a.softmax(1),
      "layer norm"(a, gain, bias) {
        const scale = a.var(1, { keepdims: true }).add(EPSILON).rsqrt();
        return a.subtract(a.mean(1, true)).multiply(scale).multiply(gain).add(bias);
      },
      matmul: (a, b) => a.matmul(b),
      eigh(a) {
        const [values, vectors] = a.add(a.T).eigh();
        return vectors.multiply(values).matmul(vectors.T);
      },
      svd(a) {
        const [u, s, vh] = a.svd();
        return u.multiply(s).matmul(vh);
      },
      "cumulative sum": (a) => a.cumulative_sum(0),
      "1,000 steps of x*0.5+t"(x) {
        for (let t = 0; t < STEPS; t++) x = x.multiply(0.5).add(t);
        return x;
      },
    },
    upload: (values, shape) => gpu.array(values, shape).eval(),
    async run(formula, inputs) {
      const result = gpu.scope(() => formula(...inputs)).eval();
      await gpu.sync();
      return result;
    },
    read: async (array) => (await array.read()) as Float32Array | Int32Array,
    dispose: (array) => array.dispose(),
  };
}
