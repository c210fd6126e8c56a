//! A lowered graph as text, with a line for each vertex, for tests to assert on.

use std::fmt;

use super::vertex::{Graph, Input, Kind, View};
use crate::trace::Source;

impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A view that is not all of its vertex in order has a prime.
        let operand = |view: &View| match view.source {
            Source::Array(v) if view.layout.covers(self.vertices[v].count()) => format!("v{v}"),
            Source::Array(v) => format!("v{v}'"),
            Source::Constant(constant) => constant.to_scalar().to_string(),
            Source::Variable(..) => "variable".into(),
            Source::Iota => "iota".into(),
        };
        for (v, vertex) in self.vertices.iter().enumerate() {
            let inputs: String =
                vertex.inputs.iter().map(|view| format!(" {}", operand(view))).collect();
            writeln!(f, "v{v}: {} {:?} = {}{inputs}", vertex.dtype, vertex.shape, vertex.kind)?;
        }
        Ok(())
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Kind::Input(Input::Constants(_)) => "constants",
            Kind::Input(_) => "input",
            Kind::View => "view",
            Kind::Map(function) => function.name(),
            Kind::Gather => "gather",
            Kind::Call(call, _) => &call.routine.name,
            Kind::Check(_) => "check",
            Kind::Kernel(kernel, _) => kernel.algorithm.name(),
            Kind::Materialize => "materialize",
            Kind::Concat(_) => "concat",
            Kind::Update(_) => "update",
            Kind::Scatter { .. } => "scatter",
        })
    }
}
