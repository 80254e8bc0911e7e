//! Fourier transforms: the launches of a plan, and the scratch buffers between them.

mod butterfly;
mod cpu;
mod evaluate;
mod gpu;
mod launch;
mod load;
mod overlap_add;
mod packet;
mod pass;
mod store;
mod tables;

pub use overlap_add::overlap_add;
pub use tables::{DevicePlan, prepare_fft};

use std::sync::Arc;

use cubecl::server::Handle;

use super::launch::{Expression, Grid, View};
use crate::Real;
use crate::expr::Kind;
use crate::plan::fft::Transform;
use launch::PassLaunch;

/// Transforms the one output of `expression`, multiplies by that of `factor`, and transforms back into `out`.
///
/// The plan is that of the first of the `transforms`, for a filter.
pub fn filter<F: Real>(
    grid: Grid,
    expression: &Expression,
    factor: &Expression,
    [forward, inverse]: [&Transform; 2],
    prepared: &DevicePlan,
    out: &View,
) {
    assert!(prepared.plan.problem.is_filter && prepared.plan.can_filter());
    assert!(out.is_dense() && factor.shape == forward.output_shape(&expression.shape));
    let both = Transform { output_len: inverse.output_len, scale: inverse.scale, ..*forward };
    let mut pass = PassLaunch::all(&both, prepared, &expression.shape).remove(0);
    assert_eq!(pass.shape, out.shape);
    pass.filter = Some((factor, forward.scale));
    pass.launch::<F>(grid, expression, out);
}

/// Applies each transform in turn to the one output of `expression`, computing in `F`.
///
/// `out` must be dense, and used by nothing else. No shape on the way may be empty. The passes
/// after the first may overwrite a `spare` buffer, such as an input that nothing else holds.
pub fn fft<F: Real>(
    grid: Grid,
    expression: &Expression,
    transforms: &[(Transform, Arc<DevicePlan>)],
    out: &View,
    spare: Option<&Handle>,
) {
    let mut steps: Vec<PassLaunch> = Vec::new();
    for (transform, prepared) in transforms {
        let shape = steps.last().map_or(&expression.shape, |step| &step.shape).clone();
        steps.extend(PassLaunch::all(transform, prepared, &shape));
    }
    assert!(out.is_dense() && steps.last().is_some_and(|step| step.shape == out.shape));

    // The passes ping-pong between two buffers. The output and the spare serve, if they are large enough.
    let capacity = |side: usize| {
        let theirs = steps.iter().rev().skip(1 + side).step_by(2);
        theirs.map(|step| 2 * step.shape.iter().product::<usize>()).max()
    };
    let buffers = [0, 1].map(|side| {
        let numbers = capacity(side)?;
        let free = [(side == 1).then_some(&out.handle), spare.filter(|_| side != steps.len() % 2)];
        let fits = |handle: &&Handle| numbers * size_of::<F>() <= handle.size_in_used() as usize;
        let found = free.into_iter().flatten().find(fits).cloned();
        Some(found.unwrap_or_else(|| grid.scratch::<F>(numbers)))
    });

    let mut source = expression.clone();
    for (left, step) in steps.iter().rev().enumerate().rev() {
        if left == 0 {
            return step.launch::<F>(grid, &source, out);
        }
        let handle = buffers[(left - 1) % 2].clone().expect("it has room for this step");
        let target = View::dense(handle, F::elem_type_native(), Kind::Complex, step.shape.clone());
        step.launch::<F>(grid, &source, &target);
        source = Expression::of(vec![target]);
    }
}
