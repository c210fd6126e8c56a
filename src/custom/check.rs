//! From a kernel and some dtypes to its [`Typing`], written and compiled once. Each call of a
//! kernel, and its public `check`, come here.

use std::sync::Arc;

use super::kernel::Kernel;
use super::source::{Type, Types, Written};
use super::typing::{Part, Typing};
use crate::device::Device;
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::program::Dialect;

impl Kernel {
    /// The dtype of each placeholder: the fixed one, or else what `choose` gives for it.
    pub(super) fn types(
        &self,
        mut choose: impl FnMut(char) -> Result<Option<DType>>,
    ) -> Result<Vec<(char, DType)>> {
        let mut types = self.fixed.clone();
        for parameter in self.definition.signature.all() {
            if let (&Type::Placeholder(letter), None) = (&parameter.ty, parameter.dtype(&types)) {
                let reason = format!("nothing gives a dtype for {letter}; `with_type` can fix one");
                types.push((
                    letter,
                    choose(letter)?.ok_or_else(|| self.mistake(parameter.at[1], reason))?,
                ));
            }
        }
        Ok(types)
    }

    pub(super) async fn check(&self, device: &Device, dtypes: &[DType]) -> Result<()> {
        let (mut each, for_all) =
            (dtypes.iter().copied(), dtypes.first().filter(|_| dtypes.len() == 1));
        let types = self.types(|_| Ok(for_all.copied().or_else(|| each.next())))?;
        if for_all.is_none() && each.next().is_some() {
            return Err(self.mistake(0, "there are more dtypes than placeholders"));
        }
        #[cfg(target_family = "wasm")]
        if self.known(device, &types).is_none() {
            let mut parts = Vec::new();
            for written in self.written(&types)? {
                let (code, start, _) = module(device, &written);
                if let Some(diagnosis) =
                    device.gpu().diagnose(&code, written.routine.raw.is_some()).await
                {
                    return Err(self.diagnosed(device, &written, start, diagnosis));
                }
                parts.push(Part::new(written, Vec::new()));
            }
            self.remember(device, &types, parts);
        }
        self.typing(device, &types).map(drop)
    }

    #[cfg(not(target_family = "wasm"))]
    pub(super) fn typing(&self, device: &Device, types: &Types) -> Result<Arc<Typing>> {
        let checked = |mut written: Written<'_>| {
            let (code, start, dialect) = module(device, &written);
            let (sizes, casts) =
                crate::wgsl::validate(&code, dialect, device.capabilities().subgroups.is_some())
                    .map_err(|diagnosis| self.diagnosed(device, &written, start, diagnosis))?;
            written.routine.source = casts.corrected(&written.routine.source, start);
            Ok(Part::new(written, sizes))
        };
        if let Some(known) = self.known(device, types) {
            return Ok(known);
        }
        let parts = self.written(types)?.into_iter().map(checked).collect::<Result<_>>()?;
        Ok(self.remember(device, types, parts))
    }

    /// The routines for `types`, which `check` must have accepted, since only `check` can wait for
    /// a browser to say where a mistake is.
    #[cfg(target_family = "wasm")]
    pub(super) fn typing(&self, device: &Device, types: &Types) -> Result<Arc<Typing>> {
        self.known(device, types).ok_or_else(|| {
            let types: String =
                types.iter().map(|(letter, dtype)| format!(", with {letter} = {dtype}")).collect();
            self.mistake(0, format!("in a browser, await `check` before the first call{types}"))
        })
    }

    fn written<'a>(&'a self, types: &'a Types) -> Result<Vec<Written<'a>>> {
        self.definition.routines(types).map_err(|mistake| mistake.of(&self.definition.name))
    }

    fn known(&self, device: &Device, types: &Types) -> Option<Arc<Typing>> {
        let is_match =
            |known: &&Arc<Typing>| known.types == types && known.device == device_key(device);
        self.typings.lock().iter().find(is_match).cloned()
    }

    fn remember(&self, device: &Device, types: &Types, parts: Vec<Part>) -> Arc<Typing> {
        let typing = Arc::new(Typing { types: types.into(), device: device_key(device), parts });
        self.typings.lock().push(typing.clone());
        typing
    }

    /// The error for a compiler's message. The routine's source lies from `start` on in the module
    /// that the compiler saw.
    fn diagnosed(
        &self,
        device: &Device,
        written: &Written<'_>,
        start: usize,
        (places, message): (Vec<usize>, String),
    ) -> Error {
        let (source, mut message) = (&written.routine.source, crate::wgsl::as_written(&message));
        let mut offsets = places.iter().filter_map(|place| place.checked_sub(start));
        let is_emulated =
            |&(name, dtype): &(&str, _)| device.emulates(dtype) && source.contains(name);
        let wide = [("f64", DType::F64), ("i64", DType::I64), ("u64", DType::U64)];
        if let Some((name, _)) = wide.into_iter().find(is_emulated) {
            message += &format!(
                " (this device emulates {name}, which then has functions such as `add_{name}` but no operators)"
            );
        }
        let offset = offsets.find(|&offset| offset < source.len());
        written.mistake(offset, &message).of(&self.definition.name)
    }
}

/// What a [`Typing`] depends on of a device: its dialect, and whether it has subgroups.
fn device_key(device: &Device) -> (Dialect, bool) {
    (device.capabilities().dialect, device.capabilities().subgroups.is_some())
}

/// The routine as a module to check, where its source starts, and the module's dialect.
fn module(device: &Device, written: &Written<'_>) -> (String, usize, Dialect) {
    let (mut dialect, source) = (device.capabilities().dialect, &written.routine.source);
    // An emulated f64 is otherwise a u64, on which operators would compile and mean nothing.
    dialect.soft_integers |=
        dialect.soft_floats && (source.contains("f64") || source.contains("c128"));
    let (code, start) = crate::wgsl::standalone(&written.routine, &written.probe, dialect);
    (code, start, dialect)
}
