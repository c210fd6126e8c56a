//! Promotion: the dtype of a result, under NumPy's rules or under the GPU's.

use super::{DType, Kind, Scalar};

/// A set of default dtypes and of rules for mixing them.
///
/// The operations follow `Gpu`. A binding that offers `Numpy` asks here for the dtype of a result,
/// and casts the operands to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    /// The defaults have 32 bits, and an integer beside a float takes the dtype of that float.
    Gpu,
    /// The defaults have 64 bits, and a result's dtype has room for the values of every operand.
    Numpy,
}

impl Policy {
    /// The dtype of arithmetic on arrays of `dtypes` and on plain `numbers`, which can only raise
    /// its kind. Under `Gpu`, `u64` has none with a signed integer.
    pub fn promote(self, dtypes: &[DType], numbers: &[Scalar]) -> Option<DType> {
        let common = self.common(dtypes.iter().copied())?;
        Some(numbers.iter().fold(common, |dtype, number| self.raise(dtype, number.kind())))
    }

    /// The dtype of a sum or a product of such elements.
    pub fn sum(self, dtype: DType) -> DType {
        match (dtype.kind(), self) {
            (Kind::Float | Kind::Complex, _) => dtype,
            (_, Policy::Gpu) => dtype.widened(),
            (_, Policy::Numpy) => dtype.in_64_bits(),
        }
    }

    /// The dtype in which a function such as `sin` or `hypot` computes for integers of `dtypes`.
    /// NumPy takes the smallest float that holds them.
    pub fn math(self, dtypes: &[DType]) -> DType {
        let least = if self == Policy::Numpy { DType::F16 } else { DType::F32 };
        self.common(dtypes.iter().copied().chain([least])).expect("a float mixes with any dtype")
    }

    /// The smallest dtype that arrays of all these dtypes are cast to.
    pub(crate) fn common(self, dtypes: impl Iterator<Item = DType> + Clone) -> Option<DType> {
        let highest = dtypes.clone().max_by_key(|dtype| dtype.kind()).unwrap_or(DType::Bool);
        let is_gpu = self == Policy::Gpu;
        let yields = |dtype: DType| is_gpu && dtype.is_exact() && !highest.is_exact();
        let holds_all = |to: &DType| dtypes.clone().all(|from| yields(from) || from.can_cast(*to));
        // Nearly every operation has equal dtypes, and so skips the search below.
        if holds_all(&highest) {
            return Some(highest);
        }
        let allowed = |to: &DType| !is_gpu || to.kind() == highest.kind();
        let candidates = DType::all().iter().copied().filter(allowed).filter(holds_all);
        candidates.min_by_key(|to| (to.kind(), to.size()))
    }

    /// The dtype that a plain number of `kind` raises `dtype` to.
    pub(crate) fn raise(self, dtype: DType, kind: Kind) -> DType {
        let [integer, float, complex] = match self {
            Policy::Gpu => [DType::I32, DType::F32, DType::C64],
            Policy::Numpy => [DType::I64, DType::F64, DType::C128],
        };
        match kind {
            _ if dtype.kind() >= kind => dtype,
            Kind::Complex if dtype == DType::F64 => DType::C128,
            Kind::Complex if dtype.kind() == Kind::Float => DType::C64,
            Kind::Complex => complex,
            Kind::Float => float,
            _ => integer,
        }
    }
}

impl DType {
    /// The dtype in which arrays of the two compute together. It is NumPy's, except that an
    /// integer with a float or a complex number gives that type. `u64` has none with a signed type.
    #[doc(alias = "promote_types")]
    pub fn result_type(self, other: DType) -> Option<DType> {
        Policy::Gpu.common([self, other].into_iter())
    }

    /// The dtype that a plain number of `kind` raises this one to.
    pub(crate) fn at_least(self, kind: Kind) -> DType {
        Policy::Gpu.raise(self, kind)
    }
}
