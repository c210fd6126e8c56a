//! The self-test passes, and keeps up with the table of templates.

#[test]
fn the_self_test_passes_and_reaches_every_template() {
    let mut report = Vec::new();
    let has_passed = wgarray::selftest(&mut report).unwrap();
    let report = String::from_utf8(report).unwrap();
    assert!(has_passed && report.contains("GFLOP/s"), "{report}");
    // Which templates run depends on the adapter. Cooperative matrices are off by default here.
    if report.contains("llvmpipe") && report.contains("8 to 8 lanes") {
        assert!(report.contains("Not used on this adapter: ProductCooperative\n"), "{report}");
    }
}
