// Functions of bool. They use `&` and `|` because `&&` and `||` compile to branches.

fn decode_bool(bits: u32) -> bool { return bits != 0u; }
fn encode_bool(x: bool) -> u32 { return u32(x); }

fn logical_and_bool(a: bool, b: bool) -> bool { return a & b; }
fn logical_or_bool(a: bool, b: bool) -> bool { return a | b; }
fn logical_xor_bool(a: bool, b: bool) -> bool { return a != b; }
fn logical_not_bool(x: bool) -> bool { return !x; }

fn bitwise_xor_bool(a: bool, b: bool) -> bool { return a != b; }
fn bitwise_invert_bool(x: bool) -> bool { return !x; }

fn add_bool(a: bool, b: bool) -> bool { return a | b; }
fn multiply_bool(a: bool, b: bool) -> bool { return a & b; }
fn abs_bool(x: bool) -> bool { return x; }
fn maximum_bool(a: bool, b: bool) -> bool { return a | b; }
fn minimum_bool(a: bool, b: bool) -> bool { return a & b; }

fn less_bool(a: bool, b: bool) -> bool { return !a & b; }
fn less_equal_bool(a: bool, b: bool) -> bool { return !a | b; }
