//! NumPy's names for methods that have another name here. Each exists only to word the compiler's
//! error: no type meets its bound, so a method of that name in a user's own trait still wins.

use super::Array;

macro_rules! hints {
    ($($name:ident, $bound:ident: $message:literal;)*) => {$(
        #[diagnostic::on_unimplemented(message = $message)]
        pub trait $bound {}

        #[doc(hidden)]
        impl<T: $bound> Array<T> {
            #[doc(hidden)]
            pub fn $name(&self) {}
        }
    )*};
}

hints! {
    astype, CalledCast: "NumPy's `astype` is `cast` here: `x.cast::<f32>()`";
    cumprod, CalledCumulativeProd: "NumPy's `cumprod` is `cumulative_prod` here: `x.cumulative_prod(0)`";
    cumsum, CalledCumulativeSum: "NumPy's `cumsum` is `cumulative_sum` here: `x.cumulative_sum(0)`";
    dot, CalledMatmul: "NumPy's `dot` is `matmul` here, for vectors too: `a.matmul(&b)`";
    slice_mut, CalledAssign: "no view can change its array: write `a.assign(s![..], value)`";
    transpose, CalledT: "NumPy's `transpose` is `x.t()` here, or with axes `x.permute_dims([1, 0])`";
}
