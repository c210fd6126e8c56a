//! NumPy's and ndarray's names for methods that have another name here. Each exists only to word the compiler's
//! error: no type meets its bound, so a method of that name in a user's own trait still wins. For a
//! call on a reference the compiler shows only the bound's name, so that names the right method too.

use super::Array;

macro_rules! hints {
    ($($name:ident, $bound:ident: $message:literal;)*) => {$(
        #[diagnostic::on_unimplemented(message = $message)]
        pub trait $bound {}

        #[doc(hidden)]
        impl<T> Array<T> where Self: $bound {
            #[doc(hidden)]
            pub fn $name(&self) {}
        }
    )*};
}

hints! {
    astype, CallCastInstead: "NumPy's `astype` is `cast` here: `x.cast::<f32>()`";
    cumprod, CallCumulativeProdInstead: "NumPy's `cumprod` is `cumulative_prod` here: `x.cumulative_prod(0)`";
    cumsum, CallCumulativeSumInstead: "NumPy's `cumsum` is `cumulative_sum` here: `x.cumulative_sum(0)`";
    dot, CallMatmulInstead: "NumPy's `dot` is `matmul` here, for vectors too: `a.matmul(&b)`";
    ln, CallLogInstead: "the natural logarithm has NumPy's name here: `x.log()`";
    transpose, CallPermuteDimsInstead: "NumPy's `transpose` is `x.t()` here, or with axes `x.permute_dims([1, 0])`";
}
