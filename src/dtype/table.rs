//! The table of dtypes, and what follows from it. Every module uses it.

use std::fmt;

macro_rules! dtypes {
    ($($(#[$doc:meta])* $variant:ident $name:literal $class:ident $size:literal;)*) => {
        /// The type of an array's elements. Every device has them all.
        ///
        /// ```
        /// use wgarray::{DType, DTypeKind};
        ///
        /// assert_eq!((DType::F32.name(), DType::F32.size()), ("float32", 4));
        /// assert_eq!(DType::I8.result_type(DType::U8), Some(DType::I16));
        /// assert!(DType::U8.can_cast(DType::F32) && DType::U8.isdtype(DTypeKind::Integral));
        /// assert_eq!(DType::from_name("int8").and_then(DType::iinfo).map(|info| info.max), Some(127));
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum DType {
            $($(#[$doc])* $variant,)*
        }

        impl DType {
            /// NumPy's 14 dtypes. Programs keep tables by this list, so it never grows;
            /// [`all`](Self::all) has every dtype.
            pub const ALL: &[DType] = DType::all().split_at(DType::BF16 as usize).0;

            /// Every dtype, with those of [`ALL`](Self::ALL) first.
            pub const fn all() -> &'static [DType] {
                &[$(DType::$variant),*]
            }

            const ROWS: &[(&str, Class, usize)] = &[$(($name, Class::$class, $size)),*];
        }
    };
}

dtypes! {
    /// `bool`, stored in one byte.
    Bool "bool" Bool 1;
    /// `i8`.
    I8 "int8" Signed 1;
    /// `i16`.
    I16 "int16" Signed 2;
    /// `i32`, the type of indices and counts.
    I32 "int32" Signed 4;
    /// `i64`.
    I64 "int64" Signed 8;
    /// `u8`.
    U8 "uint8" Unsigned 1;
    /// `u16`.
    U16 "uint16" Unsigned 2;
    /// `u32`.
    U32 "uint32" Unsigned 4;
    /// `u64`.
    U64 "uint64" Unsigned 8;
    /// [`f16`](half::f16).
    F16 "float16" Float 2;
    /// `f32`, the default float.
    F32 "float32" Float 4;
    /// `f64`.
    F64 "float64" Float 8;
    /// [`Complex<f32>`](num_complex::Complex).
    C64 "complex64" Complex 8;
    /// [`Complex<f64>`](num_complex::Complex).
    C128 "complex128" Complex 16;
    /// [`bf16`](half::bf16), which has the range of `f32` and 8 bits of precision.
    BF16 "bfloat16" Float 2;
}

/// A [`Kind`], with signed and unsigned integers told apart.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Bool,
    Signed,
    Unsigned,
    Float,
    Complex,
}

/// Families of dtypes, in the order in which they win a promotion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Bool,
    Integer,
    Float,
    Complex,
}

impl DType {
    /// NumPy's name, such as `"float32"`.
    pub fn name(self) -> &'static str {
        DType::ROWS[self as usize].0
    }

    /// The dtype that NumPy calls `name`.
    pub fn from_name(name: &str) -> Option<DType> {
        DType::all().iter().copied().find(|dtype| dtype.name() == name)
    }

    /// Bytes in one element, on the host and on the device.
    pub fn size(self) -> usize {
        DType::ROWS[self as usize].2
    }

    /// Whether NumPy calls a cast to `to` safe: it keeps every value, or is from an integer to `f64`.
    pub fn can_cast(self, to: DType) -> bool {
        let (size, room) = (self.real().size(), to.real().size());
        match (self.class(), to.class()) {
            _ if self.kind() > to.kind() => false,
            (Class::Bool, _) => true,
            (Class::Signed, Class::Unsigned) => false,
            (Class::Unsigned, Class::Signed) => size < room,
            (Class::Signed | Class::Unsigned, Class::Float | Class::Complex) => {
                size < room || room == 8
            }
            // Of two floats of one size, one has more range and the other more precision.
            _ => size < room || self.real() == to.real(),
        }
    }

    pub(super) fn class(self) -> Class {
        DType::ROWS[self as usize].1
    }

    /// The smallest dtype of a class that has at least `size` bytes.
    fn of(class: Class, size: usize) -> Option<DType> {
        DType::all().iter().copied().find(|dtype| dtype.class() == class && dtype.size() >= size)
    }

    pub(crate) fn kind(self) -> Kind {
        match self.class() {
            Class::Bool => Kind::Bool,
            Class::Signed | Class::Unsigned => Kind::Integer,
            Class::Float => Kind::Float,
            Class::Complex => Kind::Complex,
        }
    }

    /// Whether this is `bool` or an integer.
    pub(crate) fn is_exact(self) -> bool {
        self.kind() <= Kind::Integer
    }

    /// The dtype of the parts of a complex number. A real dtype gives itself.
    pub(crate) fn real(self) -> DType {
        match self {
            DType::C64 => DType::F32,
            DType::C128 => DType::F64,
            _ => self,
        }
    }

    /// Whether this is a float of 16 bits, which kernels hold as an `f32`.
    pub(crate) fn is_narrow_float(self) -> bool {
        matches!(self, DType::F16 | DType::BF16)
    }

    /// The dtype that sums and folds are computed in: this one, widened to at least 32 bits.
    pub(crate) fn widened(self) -> DType {
        let number = if self == DType::Bool { DType::I32 } else { self };
        DType::of(number.class(), number.size().max(4)).expect("each class reaches 32 bits")
    }

    /// The dtype of this one's family whose values, or their parts, have 64 bits.
    pub(crate) fn in_64_bits(self) -> DType {
        match self.class() {
            Class::Bool | Class::Signed => DType::I64,
            Class::Unsigned => DType::U64,
            Class::Float => DType::F64,
            Class::Complex => DType::C128,
        }
    }

    /// The dtype in which kernels fold and sort elements. `bool` is unsigned there, so that the
    /// identity of `any` is false.
    pub(crate) fn in_whole_words(self) -> DType {
        if self == DType::Bool { DType::U32 } else { self.widened() }
    }

    /// The dtype that a kernel holds an element in.
    pub(crate) fn in_registers(self) -> DType {
        if self == DType::Bool { self } else { self.widened() }
    }

    /// The unsigned integer of the same size, if there is one.
    pub(crate) fn unsigned(self) -> Option<DType> {
        DType::of(Class::Unsigned, self.size())
    }

    /// The 32-bit words that an element takes once it is loaded.
    pub(crate) fn words(self) -> usize {
        self.size().div_ceil(4)
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
