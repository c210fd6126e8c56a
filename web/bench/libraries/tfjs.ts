import type { WebGPUBackend } from "@tensorflow/tfjs-backend-webgpu";
import "@tensorflow/tfjs-backend-webgpu";
import * as tf from "@tensorflow/tfjs-core";

import type { Library } from "../library.js";
import { EPSILON, STEPS } from "../rows.js";

export async function open(): Promise<Library<tf.Tensor>> {
  tf.enableProdMode();
  if (!(await tf.setBackend("webgpu"))) throw new Error("TensorFlow.js could not open WebGPU");
  const backend = tf.backend() as WebGPUBackend;
  return {
    name: "TensorFlow.js",
    version: tf.version_core,
    device: backend.device,
    formulas: {
      "a*b+c": (a, b, c) => tf.add(tf.mul(a, b), c),
      "sin, exp, sqrt and log chain"(a) {
        const wave = tf.mul(tf.sin(a), tf.exp(tf.neg(tf.square(a))));
        return tf.add(wave, tf.mul(tf.sqrt(a), tf.log1p(a)));
      },
      sum: (a) => tf.sum(a),
      "sum(a*b)": (a, b) => tf.sum(tf.mul(a, b)),
      "row sums": (a) => tf.sum(a, 1),
      "column sums": (a) => tf.sum(a, 0),
      argmax: (a) => tf.argMax(tf.reshape(a, [-1])),
      "transposed copy": (a) => tf.transpose(a),
      "row softmax": (a) => tf.softmax(a),
      "layer norm"(a, gain, bias) {
        const { mean, variance } = tf.moments(a, 1, true);
        return tf.batchNorm(a, mean, variance, tf.expandDims(bias), tf.expandDims(gain), EPSILON);
      },
      matmul: (a, b) => tf.matMul(a, b),
      "cumulative sum": (a) => tf.cumsum(a),
      "1,000 steps of x*0.5+t"(x) {
        const half = tf.scalar(0.5);
        for (let t = 0; t < STEPS; t++) x = tf.add(tf.mul(x, half), t);
        return x;
      },
    },
    upload(values, shape) {
      const tensor = tf.tensor(values, shape);
      // A small tensor would otherwise stay on the host, and be computed there.
      backend.uploadToGPU(tensor.dataId);
      return tensor;
    },
    async run(formula, inputs) {
      const result = tf.tidy(() => formula(...inputs));
      // It holds commands back until a read, and has no wait without one.
      backend.ensureCommandEncoderReady();
      backend.endComputePassEncoder();
      backend.submitQueue();
      await backend.queue.onSubmittedWorkDone();
      return result;
    },
    read: (tensor) => tensor.data(),
    dispose: (tensor) => tensor.dispose(),
  };
}
