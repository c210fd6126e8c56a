//! Where the examples find a model's files.

use std::path::{Path, PathBuf};

/// A file of a model, which is a folder or a name on the Hugging Face hub. The hub's client keeps
/// what it has downloaded.
pub fn file(model: &str, name: &str) -> Result<PathBuf, Box<dyn std::error::Error + Send + Sync>> {
    if Path::new(model).is_dir() {
        return Ok(Path::new(model).join(name));
    }
    let neither = || format!("{model} is neither a folder nor a name such as owner/model");
    let (owner, repository) = model.split_once('/').ok_or_else(neither)?;
    let repository = hf_hub::HFClientSync::new()?.model(owner, repository);
    let path = repository.download_file().filename(name).send();
    Ok(path.map_err(|error| format!("{name} of {model}: {error}"))?)
}
