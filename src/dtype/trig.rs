//! Sines and cosines on the host, for the constants of Fourier transforms and windows.

/// The sine and cosine. A browser has its own, and Rust's would enlarge the WebAssembly module.
pub(crate) fn sin_cos(angle: f64) -> (f64, f64) {
    #[cfg(target_family = "wasm")]
    return (js_sys::Math::sin(angle), js_sys::Math::cos(angle));
    #[cfg(not(target_family = "wasm"))]
    angle.sin_cos()
}
