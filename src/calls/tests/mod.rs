//! Tests of calls by name. The NumPy suite holds the operations' values.

mod errors;
mod slices;
