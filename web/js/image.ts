// Copies a bitmap, a video's frame or a canvas into an array, for `Device.array_from_image`.
// WebGPU copies images only into textures, so the pixels pass through one.

import { checkOptions, describe, isOptions } from "./checks.js";

/** The dtypes in which an image's channels can come: bytes, or fractions from 0 to 1. */
export type PixelDType = "uint8" | "float16" | "float32" | "float64";

const OP = "array_from_image";
const DTYPES: readonly unknown[] = ["uint8", "float16", "float32", "float64"];
const CHANNELS = 4;
/** A texture's rows are copied at multiples of 256 bytes. */
const ROW_ALIGNMENT = 256 / CHANNELS;

/** The properties that hold the size of each kind of image. An element's `width` is only its layout. */
const SIDES: Record<string, readonly [height: string, width: string]> = {
  ImageBitmap: ["height", "width"],
  VideoFrame: ["displayHeight", "displayWidth"],
  HTMLVideoElement: ["videoHeight", "videoWidth"],
  HTMLImageElement: ["naturalHeight", "naturalWidth"],
  HTMLCanvasElement: ["height", "width"],
  OffscreenCanvas: ["height", "width"],
  ImageData: ["height", "width"],
};

/** @internal An image's pixels, as they will lie in a buffer. */
export interface Pixels {
  /** The shape of the bytes, whose rows are padded. */
  padded: number[];
  width: number;
  copy(to: GPUBuffer): void;
}

/** @internal */
export function pixelsOf(device: GPUDevice, image: GPUCopyExternalImageSource): Pixels {
  if (!device.queue.copyExternalImageToTexture) {
    const advice = "give their pixels to `array`";
    throw new Error(`${OP}: this runtime's WebGPU cannot copy images; ${advice}`);
  }
  const [height, width] = sidesOf(image, device.limits.maxTextureDimension2D);
  const pitch = Math.ceil(width / ROW_ALIGNMENT) * ROW_ALIGNMENT;

  function copy(buffer: GPUBuffer): void {
    const [label, size] = ["wgarray image", { width, height }];
    const { COPY_SRC, COPY_DST, RENDER_ATTACHMENT } = GPUTextureUsage;
    const usage = COPY_SRC | COPY_DST | RENDER_ATTACHMENT;
    const texture = device.createTexture({ label, size, format: "rgba8unorm", usage });
    try {
      fill(device.queue, texture, image);
      const encoder = device.createCommandEncoder({ label });
      encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow: pitch * CHANNELS }, size);
      device.queue.submit([encoder.finish()]);
    } catch (cause) {
      throw new Error(`${OP}: the browser refused the image: ${cause}`, { cause });
    } finally {
      texture.destroy();
    }
  }
  return { padded: [height, pitch, CHANNELS], width, copy };
}

function fill(queue: GPUQueue, texture: GPUTexture, image: GPUCopyExternalImageSource): void {
  const { width, height } = texture;
  const copy = (source: GPUCopyExternalImageSource) =>
    queue.copyExternalImageToTexture({ source }, { texture }, { width, height });
  try {
    copy(image);
  } catch (error) {
    // Firefox takes no ImageData, video or VideoFrame. A canvas would round translucent ImageData.
    if (!(error instanceof TypeError)) throw error;
    if ("data" in image) {
      const layout = { bytesPerRow: width * CHANNELS };
      return queue.writeTexture({ texture }, image.data, layout, { width, height });
    }
    const canvas = new OffscreenCanvas(width, height);
    canvas.getContext("2d")?.drawImage(image, 0, 0);
    copy(canvas);
  }
}

/** @internal The dtype that `array_from_image` is given, in order or by name. */
export function pixelDType(given: unknown = {}): PixelDType {
  if (isOptions(given)) checkOptions(OP, given, ["dtype"]);
  const dtype = isOptions(given) ? (given.dtype ?? "float32") : given;
  if (DTYPES.includes(dtype)) return dtype as PixelDType;
  throw new TypeError(`${OP}: the dtype must be "uint8" or a float, not ${describe(dtype)}`);
}

function sidesOf(image: object, maxSide: number): [height: number, width: number] {
  // Unlike `instanceof`, the tag also serves another frame's images, and workers, which have no elements.
  const kind = Object.prototype.toString.call(image).slice(8, -1);
  const names = SIDES[kind];
  if (!names) {
    const kinds = "an ImageBitmap, a VideoFrame, ImageData, a canvas, a video or an img";
    throw new TypeError(`${OP}: needs ${kinds}, not ${describe(image)}`);
  }
  const [height, width] = names.map((name) => Reflect.get(image, name)) as [number, number];
  if (!(height > 0 && width > 0)) {
    throw new Error(`${OP}: the ${kind} has no pixels; it is empty, closed or not yet loaded`);
  }
  if (Math.max(height, width) > maxSide) {
    throw new RangeError(`${OP}: the image is ${width}×${height}, but the limit is ${maxSide}`);
  }
  return [height, width];
}
