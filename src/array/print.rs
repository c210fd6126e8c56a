//! Printing, as NumPy's `print` does with its default options: from an array to the text of
//! `Display` and `Debug`.

use std::fmt;

use super::Array;
use super::digits::{cells, lone};
use crate::dtype::{Constant, Element, Scalar};
use crate::error::Result;
use crate::ops::DynArray;

/// An array with more elements than this shows only `EDGE` at both ends of each axis.
const THRESHOLD: u64 = 1000;
const EDGE: usize = 3;
const LINE_WIDTH: usize = 75;
const PRECISION: usize = 8;

impl DynArray {
    /// The text that `Display` gives on native targets, without blocking the thread.
    pub async fn read_text(&self) -> Result<String> {
        self.device().gpu().drive(self.text(None)).await
    }

    /// Computes and reads only the elements that are shown.
    async fn text(&self, precision: Option<usize>) -> Result<String> {
        let elided = self.size() > THRESHOLD;
        let shown = if elided { self.corners(EDGE) } else { self.clone() };
        let decode = |bytes: &[u8]| Constant::from_bytes(bytes, self.dtype()).to_scalar();
        let bytes = shown.elements::<u8>().await?;
        let values: Vec<Scalar> = bytes.chunks(self.dtype().size()).map(decode).collect();

        let mut out = String::new();
        match (self.ndim(), &values[..]) {
            (_, []) => out += "[]",
            (0, &[value]) => out += &lone(value, self.dtype(), precision),
            _ => {
                let cells = cells(&values, self.dtype(), precision.unwrap_or(PRECISION));
                nest(&mut out, self.shape(), 0, elided, &mut cells.iter());
            }
        }
        Ok(out)
    }
}

impl<T: Element> Array<T> {
    /// The text that `Display` gives on native targets, without blocking the thread.
    pub async fn read_text(&self) -> Result<String> {
        self.inner.read_text().await
    }
}

/// The elements as NumPy prints them, which waits for the device. `{:.3}` limits the digits. A
/// browser cannot wait, so there this gives the dtype and shape; use `read_text`.
impl fmt::Display for DynArray {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        #[cfg(target_family = "wasm")]
        return write!(f, "{self:?}");
        #[cfg(not(target_family = "wasm"))]
        match self.device().gpu().block_on(self.text(f.precision())) {
            Ok(text) => f.write_str(&text),
            Err(error) => write!(f, "<{self:?} cannot be read: {error}>"),
        }
    }
}

/// The dtype and shape. Printing them runs nothing.
impl fmt::Debug for DynArray {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Array({}, {:?})", self.dtype(), self.shape())
    }
}

/// As for [`DynArray`].
impl<T> fmt::Display for Array<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.inner, f)
    }
}

impl<T> fmt::Debug for Array<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.inner, f)
    }
}

/// Writes the subarray along `axis` and those after it, in brackets.
fn nest(
    out: &mut String,
    shape: &[usize],
    axis: usize,
    elided: bool,
    cells: &mut std::slice::Iter<'_, String>,
) {
    let has_gap = elided && shape[axis] > 2 * EDGE;
    let (indent, inner_axes) = (" ".repeat(axis + 1), shape.len() - axis - 1);
    out.push('[');
    for k in 0..if has_gap { 2 * EDGE + 1 } else { shape[axis] } {
        let word = match (has_gap && k == EDGE, inner_axes) {
            (true, _) => Some("..."),
            (false, 0) => cells.next().map(String::as_str),
            (false, _) => None,
        };
        let line = out.len() - out.rfind('\n').map_or(0, |newline| newline + 1);
        if k > 0 && inner_axes > 0 {
            *out += &("\n".repeat(inner_axes) + &indent);
        } else if k > 0 && line + 1 + word.map_or(0, str::len) + shape.len() > LINE_WIDTH {
            out.truncate(out.trim_end().len());
            *out += &format!("\n{indent}");
        } else if k > 0 {
            out.push(' ');
        }
        match word {
            Some(word) => *out += word,
            None => nest(out, shape, axis + 1, elided, cells),
        }
    }
    out.push(']');
}
