// Draws an array on a canvas by `shaders/draw.wgsl`, for `NDArray.draw`.

import type { Branded } from "./brand.js";
import { checkOptions, describe } from "./checks.js";
import { DRAW } from "./generated/shaders.js";

/** An `HTMLCanvasElement` or an `OffscreenCanvas`. */
export interface Canvas {
  width: number;
  height: number;
  getContext(kind: "webgpu"): GPUCanvasContext | null;
}

/** How values become colours. */
export interface DrawOptions {
  /** The values that are darkest and brightest. By default `[0, 1]`; for uint8, `[0, 255]`. */
  range?: readonly [number, number];
  /** For a matrix: 2 to 32 evenly spaced `0xRRGGBB` colours over the range. By default grey. */
  colors?: readonly number[];
}

const MAX_COLORS = 32;
/** The word at which `colors` starts in the shader's parameters. */
const COLORS_AT = 8;
const PARAMETER_WORDS = COLORS_AT + 4 * MAX_COLORS;

/** The resources that `draw` makes once for each device. */
interface Renderer {
  format: GPUTextureFormat;
  pipeline: GPURenderPipeline;
  parameters: GPUBuffer;
}

const renderers = new WeakMap<GPUDevice, Renderer>();

/** @internal Draws `image`, which holds float32 and lives on `device`. */
export function draw(
  device: GPUDevice,
  image: Branded,
  canvas: Canvas,
  options: DrawOptions,
  brightest: number,
): void {
  const [height, width, channels] = imageShape(image.shape, device.limits.maxTextureDimension2D);
  const words = parameterWords(width, channels, options, brightest);
  if (typeof canvas?.getContext !== "function") {
    throw new TypeError(`draw: needs a canvas, not ${describe(canvas)}`);
  }
  const context = canvas.getContext("webgpu");
  if (!context) throw new Error("draw: the canvas already has a context of another kind");
  const bytes = image.size * 4;
  if (bytes > device.limits.maxStorageBufferBindingSize) {
    const limit = device.limits.maxStorageBufferBindingSize;
    throw new RangeError(`draw: ${bytes} bytes as float32, but the limit is ${limit}`);
  }

  if (!renderers.has(device)) renderers.set(device, createRenderer(device));
  const { format, pipeline, parameters } = renderers.get(device) as Renderer;
  image.handle("draw").lend((elements: GPUBuffer) => {
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    const current = context.getConfiguration?.();
    if (current?.device !== device || current.format !== format) {
      context.configure({ device, format, alphaMode: "premultiplied" });
    }
    device.queue.writeBuffer(parameters, 0, words);
    const resources = [{ buffer: parameters }, { buffer: elements, size: bytes }];
    const entries = resources.map((resource, binding) => ({ binding, resource }));
    const view = context.getCurrentTexture().createView();
    const encoder = device.createCommandEncoder({ label: "wgarray draw" });
    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view, loadOp: "clear", storeOp: "store" }],
    });
    pass.setPipeline(pipeline);
    pass.setBindGroup(
      0,
      device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }),
    );
    pass.draw(3);
    pass.end();
    device.queue.submit([encoder.finish()]);
  });
}

function imageShape(shape: number[], maxSide: number): [number, number, number] {
  const [height = 0, width = 0, channels = 1] = shape;
  const refusal = `draw: cannot show shape [${shape.join(", ")}]`;
  if (shape.length > 3 || height * width === 0 || ![1, 3, 4].includes(channels)) {
    throw new Error(`${refusal}; it must be [height, width], perhaps with 3 or 4 channels`);
  }
  if (Math.max(height, width) > maxSide)
    throw new RangeError(`${refusal}; the limit is ${maxSide}`);
  return [height, width, channels];
}

function parameterWords(
  width: number,
  channels: number,
  options: DrawOptions,
  brightest: number,
): Float32Array {
  checkOptions("draw", options, ["range", "colors"]);
  const { range = [0, brightest], colors = [0x000000, 0xffffff] } = options;
  if (range?.length !== 2 || !range.every?.(Number.isFinite) || range[0] === range[1]) {
    throw new RangeError("draw: range must be two different finite numbers");
  }
  if (!colors?.every?.(Number.isInteger) || colors.length < 2 || colors.length > MAX_COLORS) {
    throw new RangeError(`draw: colors must be 2 to ${MAX_COLORS} numbers such as 0xff8000`);
  }
  const words = new Float32Array(PARAMETER_WORDS);
  words.set(range);
  new Uint32Array(words.buffer).set([width, channels, colors.length - 1], 2);
  const rgba = (color: number) => [16, 8, 0].map((bit) => ((color >> bit) & 255) / 255).concat(1);
  words.set([...colors].flatMap(rgba), COLORS_AT);
  return words;
}

function createRenderer(device: GPUDevice): Renderer {
  const label = "wgarray draw";
  const module = device.createShaderModule({ label, code: DRAW });
  // Deno prefers bgra8unorm, but then swaps red and blue in the canvas's image.
  const format = "Deno" in globalThis ? "rgba8unorm" : navigator.gpu.getPreferredCanvasFormat();
  const stages = { vertex: { module }, fragment: { module, targets: [{ format }] } };
  const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST;
  return {
    format,
    pipeline: device.createRenderPipeline({ label, layout: "auto", ...stages }),
    parameters: device.createBuffer({ label, size: PARAMETER_WORDS * 4, usage }),
  };
}
