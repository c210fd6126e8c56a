//! Makes routines of the functions in `shaders/small/`: a function and the size of its matrix in, and a
//! routine with an argument for each entry and a result for each entry out.

use foldhash::HashSet;

use super::call::type_name;
use super::embed::{embed, without_stubs};
use super::emit::{emit, list};
use super::loops::unrolled;
use super::placeholder::instantiate;
use super::syntax::{items, rename, tokens};
use super::template::without_dead_branches;
use crate::dtype::DType;
use crate::expr::Routine;

/// A field of a function's result: its name, its dtype, and the shape of the part that is wanted.
pub(crate) type Output<'a> = (&'static str, DType, &'a [usize]);

/// A function of one small matrix.
pub(crate) struct MatrixFunction<'a> {
    pub name: &'static str,
    pub dtype: DType,
    /// The values of the constants in `matrix.wgsl`.
    pub constants: &'a [(&'static str, u32)],
    /// The row and the column of each argument. Other entries are zero.
    pub places: &'a [[usize; 2]],
    pub outputs: &'a [Output<'a>],
    /// Whether loops are written out, which keeps the matrix in registers.
    pub is_unrolled: bool,
    pub cost: u32,
}

impl MatrixFunction<'_> {
    /// The routine whose results are the entries of each output in turn, in row-major order.
    pub fn routine(&self) -> Routine {
        let files = [
            without_stubs(embed!("small/matrix")),
            embed!("small/direct"),
            embed!("small/qr"),
            embed!("small/jacobi"),
        ];
        let (main, results) = self.main();
        let code = reached(&without_dead_branches(&(files.concat() + &main), self.constants));
        let own = HashSet::from_iter(items(&code).map(|item| item.name));
        let code = rename(&code, |name| match self.constants.iter().find(|x| x.0 == name) {
            Some((_, value)) => Some(format!("{value}u")),
            None => own.contains(name).then(|| [Routine::PREFIX, name].concat()),
        });
        let code = instantiate(&code, &type_name(self.dtype));
        let source = if self.is_unrolled { unrolled(&code, &[]) } else { code };
        let (name, cost) = (self.name.into(), self.cost);
        Routine {
            name,
            source,
            results,
            cost,
            is_built_in: true,
            is_wide: true,
            ..Routine::default()
        }
    }

    /// The code that packs the arguments and unpacks the outputs, and the dtype of each result.
    fn main(&self) -> (String, Vec<DType>) {
        let (mut entries, mut dtypes) = (Vec::new(), Vec::new());
        for &(field, dtype, shape) in self.outputs {
            entries.extend(shape.iter().fold(vec![format!("out.{field}")], |outer, &len| {
                outer.iter().flat_map(|x| (0..len).map(move |k| format!("{x}[{k}]"))).collect()
            }));
            dtypes.resize(entries.len(), dtype);
        }
        let fields = dtypes.iter().enumerate().map(|(n, &x)| format!("f{n}: {}", type_name(x)));
        let arguments = list(self.places.iter().map(|[i, j]| format!("a{i}{j}: T")));
        let mut out = format!("struct Results {{ {} }}\n", list(fields));
        emit!(out, "fn main({arguments}) -> Results {{\n    var a = Matrix();");
        self.places.iter().for_each(|[i, j]| emit!(out, "    a[{i}][{j}] = a{i}{j};"));
        emit!(out, "    let out = {}(a);\n    return Results({});\n}}", self.name, list(entries));
        (out, dtypes)
    }
}

/// The last item of `code`, after the earlier ones that it needs.
fn reached(code: &str) -> String {
    let (mut kept, mut names) = (Vec::new(), HashSet::default());
    for item in Vec::from_iter(items(code)).iter().rev() {
        if kept.is_empty() || names.contains(item.name) {
            names.extend(tokens(item.text).map(|token| token.text));
            kept.extend(["\n\n", item.text]);
        }
    }
    kept.into_iter().rev().collect()
}
