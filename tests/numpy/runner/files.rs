//! The steps of the `files` group, which JavaScript does not have.

use serde_json::Value as Json;
use wgarray::{Device, DynArray, NpzWriter, Result};

use crate::steps::Scope;
use crate::{list, text};

/// `None` for any other step.
pub fn apply(gpu: &Device, step: &Json, scope: &Scope) -> Option<Result<Vec<DynArray>>> {
    let array = |reference: &Json| &scope[text(&reference["ref"])];
    Some(match (text(&step["op"]), list(&step["args"])) {
        ("load", [path]) => DynArray::load_npy(gpu, text(path)).map(|array| vec![array]),
        ("load_npz", [path, names @ ..]) => {
            gpu.load_npz(text(path)).and_then(|mut npz| match names {
                [] => npz.names().iter().map(|name| npz.get_dyn(name)).collect(),
                _ => names.iter().map(|name| npz.get_dyn(text(name))).collect(),
            })
        }
        ("save", [path, x]) => array(x).save_npy(text(path)).map(|()| vec![]),
        ("savez", [path, pairs]) => {
            let npz = NpzWriter::new().compressed(step["kwargs"]["compressed"] == true);
            let add = |npz: NpzWriter, pair: &Json| npz.array(text(&pair[0]), array(&pair[1]));
            list(pairs).iter().fold(npz, add).save(text(path)).map(|()| vec![])
        }
        _ => return None,
    })
}
