//! NumPy's files: `.npy` for one array, and `.npz` for a zip archive of them.

mod header;
mod load;
mod npz_reader;
mod npz_writer;
mod save;

pub use npz_reader::NpzReader;
pub use npz_writer::NpzWriter;
