//! The files of `shaders/`, with their stubs.

use super::harness::translate;
use crate::program::Dialect;
use crate::wgsl::aliases::expanded;

#[test]
fn each_template_is_valid_by_itself() {
    let shaders = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders");
    let files = [
        "", "teams", "scan", "sort", "select", "scatter", "product", "fourier", "filter", "linalg",
    ]
    .map(|folder| shaders.join(folder))
    .into_iter()
    .flat_map(|folder| folder.read_dir().unwrap());
    let files: Vec<_> =
        files.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect();
    assert!(files.len() >= 7);
    let bare = Dialect { soft_floats: true, soft_integers: true, ..Dialect::default() };
    files
        .iter()
        .for_each(|path| translate(&expanded(&std::fs::read_to_string(path).unwrap()), bare));
}
