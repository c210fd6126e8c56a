//! The boxed future that `gpu` and `device` store: `Send` natively, and local in a browser.

#[cfg(not(target_family = "wasm"))]
pub(crate) type BoxFuture<T> = futures_util::future::BoxFuture<'static, T>;
#[cfg(target_family = "wasm")]
pub(crate) type BoxFuture<T> = futures_util::future::LocalBoxFuture<'static, T>;
