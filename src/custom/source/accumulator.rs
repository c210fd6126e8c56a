//! The accumulator of a custom fold, which is one WGSL value to the user and a tuple of scalars to
//! kernels. Its declaration goes in, and WGSL that converts between the two forms comes out, for
//! the fold's routines.

use super::definition::Definition;
use super::signature::{Parameter, Type, Types, fields};
use super::text::{Mistake, Text};
use super::writer::Writer;
use crate::dtype::DType;
use crate::wgsl::type_name;

/// The fields of a fold's accumulator.
pub(super) struct Accumulator(Vec<Field>);

struct Field {
    /// The field's name. Empty if the accumulator is no struct.
    name: String,
    /// The field's WGSL type.
    ty: String,
    /// The dtype in which kernels hold each scalar of the field.
    dtype: DType,
    /// The suffix, such as `[1][0]`, that selects each scalar of the field.
    parts: Vec<String>,
}

impl Accumulator {
    /// The name by which users' code knows the accumulator's type.
    pub const NAME: &str = "Accumulator";

    /// Parses the accumulator and declares its type. With an empty text, the accumulator is the one
    /// output, or a struct of all the outputs.
    pub fn declare<'a>(
        text: Text<'a>,
        kernel: &'a Definition,
        types: &Types,
        writer: &mut Writer<'a>,
    ) -> Result<Accumulator, Mistake> {
        let (text, listed) = match &kernel.signature.outputs[..] {
            _ if !text.code.trim().is_empty() => (text, fields(text)?),
            [only] => (kernel.signature(), vec![Parameter { name: String::new(), ..only.clone() }]),
            outputs => (kernel.signature(), outputs.to_vec()),
        };
        let refuse = |at| {
            text.mistake(
                at,
                "an accumulator holds bools and numbers, and vectors and matrices of numbers",
            )
        };
        let field = |given: &Parameter| Field::of(given, types).ok_or_else(|| refuse(given.at[1]));
        let fields: Vec<Field> = listed.iter().map(field).collect::<Result<_, _>>()?;

        let name = writer.name(Self::NAME);
        writer.mark(text, 0);
        writer.push(&match &fields[..] {
            [] => return Err(refuse(0)),
            [only] if only.name.is_empty() => format!("alias {name} = {};\n", only.ty),
            _ => {
                let members = fields.iter().map(|field| format!("{}: {}, ", field.name, field.ty));
                format!("struct {name} {{ {}}}\n", members.collect::<String>())
            }
        });
        Ok(Accumulator(fields))
    }

    /// The dtype of each scalar in the accumulator.
    pub fn dtypes(&self) -> impl Iterator<Item = DType> {
        self.0.iter().flat_map(|field| field.parts.iter().map(|_| field.dtype))
    }

    /// Defines `own_flat`, which turns an accumulator into its scalars.
    pub fn define_flattening(&self, writer: &mut Writer<'_>) {
        let scalars = |field: &Field| {
            let cast = if field.ty == "bool" { "u32" } else { "" };
            let each = field
                .parts
                .iter()
                .map(|part| format!("{cast}({}{part}), ", field.of_value("value")));
            each.collect::<String>()
        };
        let (ty, scalars) =
            (writer.name(Self::NAME), self.0.iter().map(scalars).collect::<String>());
        writer.push(&format!(
            "fn own_flat(value: {ty}) -> own_Results {{ return own_Results({scalars}); }}\n"
        ));
    }

    /// Writes a function's parameters for the scalars of `item`, and returns the expression that
    /// makes an accumulator of those parameters.
    pub fn taken(&self, item: &str, writer: &mut Writer<'_>) -> String {
        let mut values = String::new();
        for (n, field) in self.0.iter().enumerate() {
            let names = || (0..field.parts.len()).map(|k| format!("own_{item}{n}_{k}"));
            names().for_each(|name| writer.push(&format!("{name}: {}, ", type_name(field.dtype))));
            let scalars = names().collect::<Vec<_>>().join(", ");
            let value = if field.ty != type_name(field.dtype) {
                format!("{}({scalars})", field.ty)
            } else {
                scalars
            };
            if field.name.is_empty() {
                return value;
            }
            values += &format!("{value}, ");
        }
        format!("{}({values})", writer.name(Self::NAME))
    }

    /// The expression for each output of a fold that has no final expression: the field of the
    /// output's name, or the whole accumulator.
    pub fn outputs(
        &self,
        kernel: &Definition,
        writer: &Writer<'_>,
    ) -> Result<Vec<String>, Mistake> {
        let source = |output: &Parameter| {
            let fits = |field: &&Field| {
                field.parts.len() == 1 && ["", &output.name].contains(&&field.name[..])
            };
            let reason = "the accumulator has no such number, so a final expression must set this";
            let refuse = || kernel.signature().mistake(output.at[0], reason);
            Ok(self.0.iter().find(fits).ok_or_else(refuse)?.of_value(&writer.name("acc")))
        };
        kernel.signature.outputs.iter().map(source).collect()
    }
}

impl Field {
    /// The field for a parameter, or `None` if no accumulator can hold the parameter's type.
    fn of(given: &Parameter, types: &Types) -> Option<Field> {
        let (name, mut parts) = (given.name.clone(), vec![String::new()]);
        let Type::Other(ty) = &given.ty else {
            // Partial results are whole words.
            let dtype = given.dtype(types)?;
            let held = if dtype == DType::Bool { DType::U32 } else { dtype.widened() };
            return Some(Field { name, ty: type_name(dtype), dtype: held, parts });
        };
        let (shape, sizes) = match *ty.as_bytes() {
            [b'v', b'e', b'c', n @ b'2'..=b'4', ..] => (&ty[..4], vec![n]),
            [b'm', b'a', b't', n @ b'2'..=b'4', b'x', m @ b'2'..=b'4', ..] => {
                (&ty[..6], vec![n, m])
            }
            _ => return None,
        };
        let scalar = match &ty[shape.len()..] {
            short @ ("f" | "i" | "u") => Type::named(&format!("{short}32")),
            long => Type::named(long.strip_prefix('<')?.strip_suffix('>')?),
        };
        let scalar = Parameter { ty: scalar, ..given.clone() }.dtype(types);
        let dtype = scalar.filter(|&dtype| dtype != DType::Bool)?.widened();
        for size in sizes {
            let indexed = |part: String| (0..size - b'0').map(move |k| format!("{part}[{k}]"));
            parts = parts.into_iter().flat_map(indexed).collect();
        }
        Some(Field { name, ty: format!("{shape}<{}>", type_name(dtype)), dtype, parts })
    }

    /// The expression for this field of the accumulator `value`.
    fn of_value(&self, value: &str) -> String {
        if self.name.is_empty() { value.into() } else { format!("{value}.{}", self.name) }
    }
}
