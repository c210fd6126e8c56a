//! Reads environment variables, for the choice of an adapter and for `DeviceOptions`.

/// The text of an environment variable. An empty variable counts as unset.
pub(crate) fn variable(name: &str) -> Option<String> {
    let text = std::env::var_os(name).filter(|text| !text.is_empty())?;
    Some(text.to_string_lossy().into_owned())
}
