//! Fixing the phases of vectors that lie in global memory, with a cube for each.

use cubecl::prelude::*;

use super::all_reduce::Combine;
use super::launcher::Linalg;
use super::matrix::MatrixView;
use super::transfer::Corner;
use super::workspace::{CubeArgs, Workspace};
use crate::kernels::launch::{Matrices, launch};
use crate::plan::linalg::IN_FLIGHT;
use crate::plan::{CUBE_UNITS, PLANE};
use crate::scalar::linalg::{may_lead, phase_factor, squared};
use crate::scalar::real::bits::is_nan;
use crate::{Complex, Real};

/// A float holds a row's number in two digits of this base.
const BASE: usize = 1 << 16;

impl<F: Real> Linalg<'_, F> {
    /// Makes the leading component of each column of `u` real and positive, and turns that row of `vh` the
    /// other way. Both become NaN where their value is.
    pub(super) fn fix_phases(&self, u: &MatrixView, vh: Option<&MatrixView>, values: &MatrixView) {
        let ([rows, _], [_, count]) = (u.sides(), values.sides());
        let columns = vh.map_or(0, |vh| vh.sides()[1]);
        assert!(u.sides()[1] >= count && vh.is_none_or(|vh| vh.sides()[0] >= count));
        let units = if rows.max(columns) <= CUBE_UNITS * IN_FLIGHT { PLANE } else { CUBE_UNITS };
        let used: Vec<_> = [u, values].into_iter().chain(vh).collect();
        let (dims, args) = self.cubes(u.count() * count, self.regimes.reduction(units), &used);
        let vh = vh.iter().map(|vh| vh.bind(&dims)).collect();
        // SAFETY: each value has a column and a row, whose lengths are given.
        unsafe {
            launch!(self.grid, dims => turn_vectors::<F>(u.bind(&dims), vh, values.bind(&dims), args, rows, columns, count));
        }
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn turn_vectors<F: Real>(
    u: &mut Matrices,
    vh: &mut Sequence<Matrices>,
    values: &Matrices,
    args: &CubeArgs<F>,
    rows: usize,
    columns: usize,
    count: usize,
) {
    let mut space = Workspace::<F>::new(args);
    if space.item < args.items {
        let (matrix, own, units) =
            (Corner::of(space.item / count), space.item % count, space.units());
        let mut largest = F::new(0.0);
        for first in range_stepped(space.unit, rows, IN_FLIGHT * units) {
            #[unroll]
            for load in 0..IN_FLIGHT {
                let z = matrix.get::<F>(&*u, min(first + load * units, rows - 1), own);
                largest = max(largest, squared::<F>(z));
            }
        }
        let largest = space.all_reduce(largest, Combine::Max);

        let mut leading = rows - 1;
        let mut found = Complex::<F>::zero();
        for first in range_stepped(space.unit, rows, IN_FLIGHT * units) {
            #[unroll]
            for load in 0..IN_FLIGHT {
                let row = min(first + load * units, rows - 1);
                let z = matrix.get::<F>(&*u, row, own);
                let is_first = may_lead::<F>(z, largest) & (row <= leading);
                leading = select(is_first, row, leading);
                found = Complex::<F>::choose(is_first, z, found);
            }
        }
        let high = least::<F>(&mut space, leading / BASE);
        let low = least::<F>(&mut space, select(leading / BASE == high, leading % BASE, BASE));
        let row = high * BASE + low;
        let share = Complex::<F>::choose(
            (leading == row) & (row % units == space.unit),
            found,
            Complex::<F>::zero(),
        );
        let (re, im) =
            (space.all_reduce(share.re, Combine::Sum), space.all_reduce(share.im, Combine::Sum));
        let value = matrix.get::<F>(values, 0usize, own).re;
        let phase = phase_factor::<F>(Complex::<F>::new(re, im));
        let phase =
            Complex::<F>::choose(is_nan::<F>(value), Complex::<F>::new(value, value), phase);

        for first in range_stepped(space.unit, rows, IN_FLIGHT * units) {
            #[unroll]
            for load in 0..IN_FLIGHT {
                let at = first + load * units;
                if at < rows {
                    let z = matrix.get::<F>(&*u, at, own).plain_times(phase);
                    let z = Complex::<F>::choose(at == row, Complex::<F>::from_real(z.re), z);
                    matrix.set::<F>(u, at, own, z);
                }
            }
        }
        #[unroll]
        for at in 0..vh.len() {
            for first in range_stepped(space.unit, columns, IN_FLIGHT * units) {
                #[unroll]
                for load in 0..IN_FLIGHT {
                    let column = first + load * units;
                    if column < columns {
                        let z = matrix.get::<F>(&vh[at], own, column).plain_times(phase.conj());
                        matrix.set::<F>(&mut vh[at], own, column, z);
                    }
                }
            }
        }
    }
}

/// The least `digit` of all units.
#[cube]
fn least<F: Real>(space: &mut Workspace<F>, digit: usize) -> usize {
    u32::cast_from(-space.all_reduce(-F::cast_from(digit as u32), Combine::Max)) as usize
}
