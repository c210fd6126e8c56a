// The errors of `Device.request` where there is no adapter. Each names the cause and what to do.

/** How the module's error begins when the browser gives it no adapter. */
export const NO_ADAPTER = "no GPU adapter found";

const noAdapter = (reason: string, advice: string): Error =>
  new Error(`${NO_ADAPTER} (${reason}). ${advice}`);

/** The error for a runtime that has no `navigator.gpu`. */
export function noWebGpu(): Error {
  if ("Deno" in globalThis) {
    return noAdapter("this Deno offers no WebGPU", "Upgrade it, or pass --unstable-webgpu.");
  }
  // Browsers have this property in pages and workers, and Node.js lacks it.
  if (!("isSecureContext" in globalThis)) {
    return noAdapter("this runtime offers no WebGPU", "Run the program in a browser or in Deno.");
  }
  if (!isSecureContext) {
    return noAdapter(
      "this browser offers no WebGPU to an insecure page",
      "Serve the page over HTTPS or from localhost.",
    );
  }
  return noAdapter(
    "this browser offers no WebGPU",
    "Use a current Chrome, Edge, Safari or Firefox. In Firefox on Linux, set dom.webgpu.enabled in about:config.",
  );
}

/** The error for a runtime whose `navigator.gpu` gives no adapter. */
export function noDriver(): Error {
  const advice =
    "Deno" in globalThis
      ? "Install your GPU's driver or, on Linux without a GPU, the software driver lavapipe."
      : "Turn on the browser's hardware acceleration, and update your GPU's driver. " +
        "Chrome on Linux may need chrome://flags/#enable-unsafe-webgpu. " +
        "If the GPU has crashed, restart the browser.";
  return noAdapter("WebGPU is present, but is off or has no GPU to use", advice);
}
