//! Reductions and scans by a function of the page's, for `js/fold.ts`. The arguments are each field's
//! identity, the list of fields and the options, and a list of handles comes out.

use js_sys::Function;
use wasm_bindgen::prelude::*;
use wgarray::internal::calls::{TracedFold, Value, argument};
use wgarray::{Axes, DynArray, Scalar, Scan, keep};

use crate::array::handles;
use crate::call::Call;
use crate::convert::{Outcome, thrown};
use crate::transform::Exception;

#[wasm_bindgen]
impl Call {
    pub fn reduce(&mut self, combine: &Function) -> Outcome<JsValue> {
        let op = "reduce";
        let (keepdims, axes): (bool, Axes) = (self.pop(op, "keepdims")?, self.pop(op, "axis")?);
        let axes = if keepdims { keep(axes) } else { axes };
        self.traced(op, combine)?.reduce(&axes).map(handles).map_err(thrown)
    }

    pub fn scan(&mut self, combine: &Function) -> Outcome<JsValue> {
        let op = "scan";
        let mut scan = Scan::along(self.pop::<isize>(op, "axis")?)
            .reverse(self.pop(op, "reverse")?)
            .exclusive(self.pop(op, "exclusive")?)
            .include_initial(self.pop(op, "include_initial")?);
        if let Some(starts) = self.optional(op, "segments")? {
            scan = scan.segmented(starts);
        }
        if let Some(ids) = self.optional(op, "segment_ids")? {
            scan = scan.segment_ids(ids);
        }
        self.traced(op, combine)?.scan(&scan).map(handles).map_err(thrown)
    }
}

impl Call {
    fn optional(&mut self, op: &str, parameter: &'static str) -> Outcome<Option<DynArray>> {
        let given = self.stack.pop().filter(|value| !matches!(value, Value::Null));
        given.map(|value| argument(op, parameter, value).map_err(thrown)).transpose()
    }

    fn traced(&mut self, op: &'static str, combine: &Function) -> Outcome<TracedFold> {
        let fields: Vec<DynArray> = self.pop(op, "x")?;
        let scalar = |given| argument(op, "identity", given).map_err(thrown);
        let identity: Vec<Scalar> = self.stack.drain(..).map(scalar).collect::<Outcome<_>>()?;
        let exception = Exception::default();
        let combine = |a, b| exception.call(combine, vec![a, b]);
        TracedFold::new(op, &Vec::from_iter(&fields), &identity, combine)
            .map_err(|error| exception.or(error))
    }
}
