//! `.safetensors` files, in which models are published. The format's own crate checks their headers.

mod header;
mod reader;
mod writer;

pub use reader::SafetensorsReader;
pub use writer::SafetensorsWriter;
