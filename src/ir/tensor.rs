//! Formulas on the arrays of a lowered graph. Operands are valid already, so nothing here fails:
//! they broadcast as in NumPy, and a plain number takes the dtype of its partner.

use std::rc::Rc;
use std::sync::Arc;

use super::builder::Builder;
use super::vertex::{Field, Kernel, Kind, VertexId, View};
use crate::dtype::{Constant, DType};
use crate::expr::{Function, Invocation};
use crate::layout::{Axis, Layout, Shape, broadcast_shapes, count};
use crate::program::Constants;
use crate::trace::{Source, Views};

/// A view of a vertex, a constant or an iota.
#[derive(Clone)]
pub(crate) struct Tensor<'a> {
    pub builder: &'a Builder<'a>,
    pub dtype: DType,
    pub view: View,
}

/// A tensor, or a number that takes the dtype of the tensor beside it.
pub(crate) trait Operand<'a> {
    fn beside(self, other: &Tensor<'a>) -> Tensor<'a>;
}

impl<'a> Operand<'a> for Tensor<'a> {
    fn beside(self, _: &Tensor<'a>) -> Tensor<'a> {
        self
    }
}

impl<'a> Operand<'a> for &Tensor<'a> {
    fn beside(self, _: &Tensor<'a>) -> Tensor<'a> {
        self.clone()
    }
}

/// An integer beside an integer tensor, which wraps.
macro_rules! whole_operands {
    ($($type:ty),*) => {$(
        impl<'a> Operand<'a> for $type {
            fn beside(self, other: &Tensor<'a>) -> Tensor<'a> {
                other.builder.integer(self as i128, other.dtype, &[])
            }
        }
    )*};
}
whole_operands!(i32, i64, i128, u32, u64, usize);

impl<'a> Operand<'a> for f64 {
    fn beside(self, other: &Tensor<'a>) -> Tensor<'a> {
        other.builder.float(self, other.dtype, &[])
    }
}

/// Making tensors.
impl<'a> Builder<'a> {
    pub fn tensor(&'a self, view: View) -> Tensor<'a> {
        Tensor { builder: self, dtype: view.dtype_by(|&v| self.vertex(v).dtype), view }
    }

    pub fn constant(&'a self, constant: Constant, shape: &[usize]) -> Tensor<'a> {
        self.tensor(View::constant(constant, shape))
    }

    /// A constant with a whole value, which wraps in an integer dtype.
    pub fn integer(&'a self, value: i128, dtype: DType, shape: &[usize]) -> Tensor<'a> {
        self.constant(Constant::whole(value, dtype), shape)
    }

    /// The constant of a dtype that is nearest to `value`.
    pub fn float(&'a self, value: f64, dtype: DType, shape: &[usize]) -> Tensor<'a> {
        self.constant(Constant::nearest(value, dtype), shape)
    }

    /// The positions of a layout, as `u32`.
    pub fn iota(&'a self, layout: Layout) -> Tensor<'a> {
        self.tensor(View::iota(layout))
    }

    pub fn constants(&'a self, constants: Constants) -> Tensor<'a> {
        self.tensor(View::whole(self.constants_vertex(constants), &[constants.len]))
    }

    /// A new vertex. An empty one is a constant, so that no kernel is ever empty.
    pub fn compute(
        &'a self,
        dtype: DType,
        shape: &[usize],
        kind: Kind,
        inputs: Views<VertexId>,
    ) -> Tensor<'a> {
        if count(shape) == 0 {
            return self.integer(0, dtype, shape);
        }
        let v = self.push(dtype, Shape::from_slice(shape), kind, inputs);
        Tensor { builder: self, dtype, view: View::whole(v, shape) }
    }

    /// Runs an algorithm on some inputs, and returns the maker of its results. That function takes
    /// a result's index, dtype and shape.
    pub fn run(
        &'a self,
        kernel: impl Into<Rc<Kernel>>,
        inputs: &[Tensor<'a>],
    ) -> impl Fn(usize, DType, &[usize]) -> Tensor<'a> {
        let (kernel, family) = (kernel.into(), self.next());
        move |index, dtype, shape| {
            let kind = Kind::Kernel(kernel.clone(), Field { family, index });
            self.compute(dtype, shape, kind, views(inputs))
        }
    }

    /// Each result of a routine. The first inputs are its tables, and the others have `shape`.
    pub fn call(
        &'a self,
        call: &Arc<Invocation>,
        inputs: &[Tensor<'a>],
        shape: &[usize],
    ) -> Vec<Tensor<'a>> {
        let family = self.next();
        let result = |(index, &dtype)| {
            self.compute(
                dtype,
                shape,
                Kind::Call(call.clone(), Field { family, index }),
                views(inputs),
            )
        };
        call.routine.results.iter().enumerate().map(result).collect()
    }

    /// Tensors of one dtype, one after another along an axis.
    pub fn concat(&'a self, pieces: &[Tensor<'a>], axis: usize) -> Tensor<'a> {
        let mut shape = pieces[0].shape();
        shape[axis] = pieces.iter().map(|piece| piece.len(axis)).sum();
        let mut start = 0;
        let target = |piece: &Tensor<'_>| {
            let mut target = Layout::dense(&shape);
            target.narrow(axis, start, piece.len(axis));
            start += piece.len(axis);
            target
        };
        let targets = pieces.iter().map(target).collect();
        self.compute(pieces[0].dtype, &shape, Kind::Concat(targets), views(pieces))
    }
}

fn views<'a: 'b, 'b>(tensors: impl IntoIterator<Item = &'b Tensor<'a>>) -> Views<VertexId> {
    tensors.into_iter().map(|tensor| tensor.view.clone()).collect()
}

/// Shapes and views.
impl<'a> Tensor<'a> {
    pub fn shape(&self) -> Shape {
        self.view.layout.shape()
    }

    /// The shape, with another length along one axis.
    pub fn shape_with(&self, axis: usize, len: usize) -> Shape {
        let mut shape = self.shape();
        shape[axis] = len;
        shape
    }

    pub fn rank(&self) -> usize {
        self.view.layout.rank()
    }

    pub fn len(&self, axis: usize) -> usize {
        self.view.layout.axes[axis].size
    }

    pub fn count(&self) -> u64 {
        self.view.layout.count()
    }

    pub fn bytes(&self) -> u64 {
        self.count() * self.dtype.size() as u64
    }

    /// The vertex that the tensor is a view of, unless the tensor is a constant or an iota.
    pub fn vertex(&self) -> Option<VertexId> {
        self.view.array().copied()
    }

    /// The same source under another layout.
    pub fn with_layout(&self, layout: Layout) -> Self {
        Tensor { view: View { source: self.view.source.clone(), layout }, ..*self }
    }

    /// The same source under a changed layout.
    pub fn restride(&self, change: impl FnOnce(&mut Layout)) -> Self {
        let mut changed = self.clone();
        change(&mut changed.view.layout);
        changed
    }

    pub fn narrow(&self, axis: usize, start: usize, len: usize) -> Self {
        self.restride(|layout| layout.narrow(axis, start, len))
    }

    pub fn flip(&self, axis: usize) -> Self {
        self.restride(|layout| layout.flip(axis))
    }

    pub fn move_axis(&self, from: usize, to: usize) -> Self {
        self.restride(|layout| {
            let axis = layout.axes.remove(from);
            layout.axes.insert(to, axis);
        })
    }

    pub fn broadcast(&self, shape: &[usize]) -> Self {
        self.with_layout(self.view.layout.broadcast(shape).expect("`ops` has checked the shapes"))
    }

    /// The same elements under a shape with the same count. Adds a vertex if no strides can express
    /// the new shape.
    pub fn reshape(&self, shape: &[usize]) -> Self {
        match self.view.layout.reshape(shape) {
            Some(layout) => self.with_layout(layout),
            None => self.dense().with_layout(Layout::dense(shape)),
        }
    }

    pub fn flatten(&self) -> Self {
        self.reshape(&[self.count() as usize])
    }

    /// The tensor with length 1 along each of its first `axes` axes that is a broadcast.
    pub fn unbroadcast(&self, axes: usize) -> Self {
        self.restride(|layout| {
            let repeats = layout.axes[..axes].iter_mut().filter(|axis| axis.stride == 0);
            repeats.for_each(|axis| axis.size = 1);
        })
    }

    /// The same elements with further axes of length 1 at the end.
    pub fn with_trailing_axes(&self, count: usize) -> Self {
        self.restride(|layout| layout.axes.extend(std::iter::repeat_n(Axis::UNIT, count)))
    }

    /// The same elements as all of one vertex, in order.
    pub fn dense(&self) -> Self {
        let covers = |v| self.view.layout.covers(self.builder.vertex(v).count());
        if self.vertex().is_some_and(covers) {
            self.clone()
        } else {
            self.unary(Kind::View, self.dtype)
        }
    }

    /// The input of the [`Kind::View`] vertex that this tensor covers, or else the tensor itself.
    pub fn through_view(&self) -> Self {
        let beneath = |v| {
            let vertex = self.builder.vertex(v);
            let is_whole_view = matches!(vertex.kind, Kind::View)
                && self.view.layout == Layout::dense(&vertex.shape);
            is_whole_view.then(|| self.builder.tensor(vertex.inputs[0].clone()))
        };
        self.vertex().and_then(beneath).unwrap_or_else(|| self.clone())
    }

    /// The same elements, stored and not fused into their readers.
    pub fn materialize(&self) -> Self {
        self.unary(Kind::Materialize, self.dtype)
    }

    /// Each element's `u32` index along an axis.
    pub fn indices_along(&self, axis: usize) -> Self {
        self.builder.iota(Layout::coordinate(&self.shape(), axis))
    }

    /// Each element's `u32` position in row-major order.
    pub fn positions(&self) -> Self {
        self.builder.iota(Layout::dense(&self.shape()))
    }

    /// The tensor's number, if the tensor is a constant.
    pub fn as_constant(&self) -> Option<Constant> {
        if let Source::Constant(constant) = self.view.source { Some(constant) } else { None }
    }

    fn unary(&self, kind: Kind, dtype: DType) -> Self {
        self.builder.compute(dtype, &self.shape(), kind, views([self]))
    }
}

macro_rules! functions {
    ($($name:ident($($arg:ident)*): $function:ident,)*) => {$(
        pub fn $name(&self $(, $arg: impl Operand<'a>)*) -> Self {
            self.apply(Function::$function, &[$($arg.beside(self)),*])
        }
    )*};
}

/// Elementwise functions.
impl<'a> Tensor<'a> {
    functions! {
        add(other): Add,
        subtract(other): Subtract,
        multiply(other): Multiply,
        remainder(other): Remainder,
        negative(): Negative,
        minimum(other): Minimum,
        maximum(other): Maximum,
        clip(min max): Clip,
        real(): Real,
        imag(): Imag,
        conj(): Conj,
        complex(imag): Complex,
        equal(other): Equal,
        not_equal(other): NotEqual,
        less(other): Less,
        isnan(): IsNan,
        isfinite(): IsFinite,
        logical_and(other): LogicalAnd,
        logical_or(other): LogicalOr,
        bitwise_and(other): BitwiseAnd,
        bitwise_xor(other): BitwiseXor,
        bitwise_invert(): BitwiseInvert,
        bitwise_left_shift(count): BitwiseLeftShift,
        bitwise_right_shift(count): BitwiseRightShift,
    }

    /// A function of this tensor and `others`. The last operand decides the result's dtype.
    pub fn apply(&self, function: Function, others: &[Tensor<'a>]) -> Self {
        let mut shape = self.shape();
        for other in others.iter().filter(|other| other.rank() > 0) {
            shape = broadcast_shapes("", [&shape[..], &other.shape()])
                .expect("`ops` has checked the shapes");
        }
        let inputs = [self].into_iter().chain(others).map(|operand| operand.broadcast(&shape).view);
        let dtype = function.result(others.last().unwrap_or(self).dtype);
        self.builder.compute(dtype, &shape, Kind::Map(function), inputs.collect())
    }

    /// `if_true` where this `bool` tensor is true, and `if_false` elsewhere.
    pub fn select(&self, if_true: &Tensor<'a>, if_false: impl Operand<'a>) -> Self {
        self.apply(Function::Where, &[if_true.clone(), if_false.beside(if_true)])
    }

    /// A function whose result has a dtype of its own. It is skipped if the tensor has that dtype.
    pub fn convert(&self, function: Function, dtype: DType) -> Self {
        if dtype == self.dtype { self.clone() } else { self.unary(Kind::Map(function), dtype) }
    }

    pub fn cast(&self, dtype: DType) -> Self {
        self.convert(Function::Cast, dtype)
    }

    /// The same bits as a dtype of the same size.
    pub fn reinterpret(&self, dtype: DType) -> Self {
        self.convert(Function::Reinterpret, dtype)
    }

    /// The elements in a dtype of at least 32 bits.
    pub fn widened(&self) -> Self {
        self.cast(self.dtype.widened())
    }

    /// The elements in the dtype in which kernels fold and sort them.
    pub fn in_whole_words(&self) -> Self {
        self.cast(self.dtype.in_whole_words())
    }
}

/// Reading and writing at computed positions.
impl Tensor<'_> {
    /// The elements at `u32` positions in the bytes of this table, read as `dtype`. The table is a
    /// run of a vertex that fits one binding; `split::gather` takes any other.
    pub fn gather_within(&self, positions: &Self, dtype: DType) -> Self {
        self.builder.compute(dtype, &positions.shape(), Kind::Gather, views([self, positions]))
    }

    /// This whole vertex with `values` at `u32` positions, which have the shape of the values. If the
    /// positions cover the result, this tensor may be a constant, which is never written.
    pub fn scatter(&self, positions: &Self, values: &Self) -> Self {
        self.scatter_all(&[], &[[positions.clone(), values.clone()]])
    }

    /// This whole vertex after several scatters at once. See [`Kind::Scatter`] for the pairs.
    pub fn scatter_all(&self, moves: &[[Self; 2]], writes: &[[Self; 2]]) -> Self {
        let inputs = views([self].into_iter().chain(moves.iter().chain(writes).flatten()));
        let kind = Kind::Scatter { moves: moves.len() };
        self.builder.compute(self.dtype, &self.shape(), kind, inputs)
    }

    /// A vector of length `len` with each of these elements at its position. The positions must
    /// cover the vector.
    pub fn place(&self, positions: &Self, len: usize) -> Self {
        self.builder.integer(0, self.dtype, &[len]).scatter(positions, self)
    }

    /// This whole vertex with `values` at the positions of a layout.
    pub fn update(&self, target: &Layout, values: &Self) -> Self {
        let kind = Kind::Update(Box::new(target.clone()));
        self.builder.compute(self.dtype, &self.shape(), kind, views([self, values]))
    }
}
