//! Products and factorisations.

use super::harness::{job, reading, translated, with_writes};
use crate::dtype::DType;
use crate::kernels::{Algorithm, Job, Product, Stage, linalg};
use crate::layout::Layout;
use crate::program::Template;

#[test]
fn every_kind_of_product_translates() {
    let keys = translated(|builder| {
        for (dtype, [m, n, k]) in [
            (DType::F32, [2048, 1024, 65]),
            (DType::F32, [70, 64, 65]),
            (DType::C64, [30, 30, 9000]),
            (DType::I32, [5, 5, 8]),
        ] {
            for order in [[0, 1], [1, 0]] {
                let loads = [[m, 1], [1, n]].map(|[m, n]| {
                    let matrix = Layout::dense(&order.map(|axis| [m * n, k][axis])).permute(&order);
                    let layout = matrix.reshape(&[m, n, k]).unwrap();
                    reading(builder, &[dtype], &layout)
                });
                let mut loads = Vec::from(loads);
                let layouts = loads.iter_mut().flat_map(Stage::layouts);
                layouts.for_each(|layout| *layout = layout.broadcast(&[m, n, k]).unwrap());
                let store =
                    with_writes(builder, Stage::writing([dtype], vec![]), &Layout::dense(&[m, n]));
                Product { is_half: n == 64 }
                    .run(
                        builder,
                        Job { shape: [m, n, k][..].into(), loads, operators: vec![], store },
                    )
                    .unwrap();
            }
        }
    });
    for template in
        [Template::ProductRegisters, Template::ProductShared, Template::ProductCooperative]
    {
        assert!(keys.iter().any(|key| key.template == template), "{template:?}");
    }
}

#[test]
fn every_kind_of_elimination_translates() {
    use linalg::{Blocked, Method, Problem, Resident};
    let keys = translated(|builder| {
        let substitute = Method::Substitute { is_unit: false };
        let methods = [
            (Method::Cholesky, 0),
            (Method::Lu, 0),
            (Method::ScaledLu, 0),
            (Method::Solve, 4),
            (substitute, 4),
        ];
        for (dtype, n) in [(DType::F32, 6), (DType::C128, 6), (DType::F64, 92), (DType::C64, 92)] {
            for (method, sides) in methods {
                let problem = Problem { method, dtype, rows: n, columns: n, sides };
                let (result, algorithm): (_, Box<dyn Algorithm>) =
                    match Resident::new(problem, builder.device) {
                        Some(resident) => (resident.result(), Box::new(resident)),
                        None if matches!(method, Method::ScaledLu | Method::Solve) => continue,
                        None => {
                            let blocked = Blocked::new("", problem, builder.device).unwrap();
                            (blocked.result(), Box::new(blocked))
                        }
                    };
                let stack = |[rows, columns]: [usize; 2]| Layout::dense(&[3, rows, columns]);
                let mut job = job(builder, &[dtype], &stack([n, n]), &stack(result));
                job.loads
                    .extend((sides > 0).then(|| reading(builder, &[dtype], &stack([n, sides]))));
                algorithm.run(builder, job).unwrap();
            }
        }
    });
    use Template::{Cholesky, Lu, LuPanel, Substitution, Triangular};
    for template in [Cholesky, Lu, LuPanel, Triangular, Substitution] {
        assert!(keys.iter().any(|key| key.template == template), "{template:?}");
    }
}

#[test]
fn reflections_translate_for_every_dtype() {
    let keys = translated(|builder| {
        for dtype in [DType::F32, DType::F64, DType::C64, DType::C128] {
            let panels = linalg::Panels::new(builder.device, dtype, [9, 8]).unwrap();
            let [matrices, factors] = [9, 17].map(|rows| Layout::dense(&[3, rows, 8]));
            let job = job(builder, &[dtype], &matrices, &factors);
            linalg::Reflections(panels).run(builder, job).unwrap();
        }
    });
    assert!(keys.iter().any(|key| key.template == Template::Householder));
}

#[test]
fn rotations_translate_for_every_dtype() {
    let keys = translated(|builder| {
        for dtype in [DType::F32, DType::F64, DType::C64, DType::C128] {
            let jacobi = linalg::Jacobi::new(linalg::Spectrum::Eigen, 8, dtype, builder.device);
            let [whole, square] = [16, 8].map(|columns| Layout::dense(&[3, 8, columns]));
            let mut both = job(builder, &[dtype], &whole, &whole);
            both.loads.extend(job(builder, &[dtype], &square, &square).loads);
            jacobi.unwrap().run(builder, both).unwrap();
        }
    });
    assert!(keys.iter().any(|key| key.template == Template::Jacobi));
}
