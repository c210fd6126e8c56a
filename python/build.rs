//! Lets plain cargo link the extension on macOS, where Python's symbols are found only on import.

fn main() {
    pyo3_build_config::add_extension_module_link_args();
}
