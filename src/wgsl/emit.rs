//! Writes lines and lists into a shader's source, for the files that generate WGSL.

/// Appends a formatted line to a `String`.
macro_rules! emit {
    ($out:expr, $($format:tt)*) => {{
        $out.push_str(&format!($($format)*));
        $out.push('\n');
    }};
}
pub(super) use emit;

/// The items, with commas between them.
pub(super) fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}
