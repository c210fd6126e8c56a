// a d - b c. Both products are rounded, so equal ones cancel on a device that would fuse one of them.

fn minor_F(a: F, b: F, c: F, d: F) -> F { return fenced_F(a * d) - fenced_F(b * c); }

fn minor_C(a: C, b: C, c: C, d: C) -> C {
    let x = multiply_C(a, d);
    let y = multiply_C(b, c);
    return C(fenced_F(x.re) - fenced_F(y.re), fenced_F(x.im) - fenced_F(y.im));
}
