//! Running sums and products, and linear recurrences.

use argand_backends::{MapSpec, ScanSpec};
use argand_ops::Fold;
use argand_ops::expr::{Kind, Op};
use argand_ops::plan::Scan;
use burn_core::tensor::{AsIndex, Slice};

use crate::check::{self, or_panic};
use crate::pending::{Consumer, Pending};
use crate::tensor::ComplexTensor;
use crate::tensor::slice::along;
use crate::{Order, ScanOptions, TensorOperand};

/// Like a reduction, a scan computes pending elementwise ops on its way, works in at least `f32`, and
/// gives the same bits on every run on one machine.
impl<const D: usize> ComplexTensor<D> {
    /// The running sums along `dim`.
    #[track_caller]
    pub fn cumsum(self, dim: impl AsIndex) -> Self {
        let (shape, axis) = (self.dims(), check::axis("cumsum", dim, D));
        Self::scanned("cumsum", [self], &shape, (axis, Fold::Sum, false))
    }

    /// The running products along `dim`. The gradient is right also with zeros among the factors.
    #[track_caller]
    pub fn cumprod(self, dim: impl AsIndex) -> Self {
        let (shape, axis) = (self.dims(), check::axis("cumprod", dim, D));
        Self::scanned("cumprod", [self], &shape, (axis, Fold::Product, false))
    }

    /// `h[t] = self[t] * h[t-1] + b[t]` along `dim`, starting from zero. The two broadcast, and `b` may be real.
    ///
    /// This is the recurrence of diagonal state-space models, such as S5 and LRU.
    #[doc(alias = "associative_scan", alias = "recurrence")]
    #[track_caller]
    pub fn linear_scan(self, b: impl TensorOperand<D>, dim: impl AsIndex) -> Self {
        self.linear_scan_with(b, dim, ScanOptions::new())
    }

    /// [`Self::linear_scan`] from an initial state, or in reverse.
    #[track_caller]
    pub fn linear_scan_with(
        self,
        b: impl TensorOperand<D>,
        dim: impl AsIndex,
        options: ScanOptions<D>,
    ) -> Self {
        let op = "linear_scan";
        let mut b = b.into_complex(op);
        let (axis, ScanOptions { initial, reverse }) = (check::axis(op, dim, D), options);
        self.pending.placement().joined(op, b.pending.placement());
        let mut shape = check::broadcast(op, &self.dims(), &b.dims());
        if let Some(state) = initial {
            let dims = state.dims();
            assert!(
                dims[axis] == 1,
                "{op}: the initial state {dims:?} must have a length of 1 along axis {axis}"
            );
            shape = check::broadcast(op, &shape, &dims);
            // The state enters through the first `b`, which becomes `a * state + b`.
            let mut line = [1; D];
            line[axis] = shape[axis];
            let first = if reverse { along::<D>(axis, -1..) } else { along::<D>(axis, ..1) };
            let is_first = b.filled_like(op, &line, 0).slice_fill(first, 1);
            let carried = Self::binary(op, Op::Mul, self.clone(), state);
            let start = Self::binary(op, Op::Add, carried, b.clone());
            let terms = [is_first, start, b].map(|tensor| tensor.pending.into());
            b = Self::new(Pending::apply(op, Op::Select, terms));
        }
        Self::scanned(op, [b, self], &shape, (axis, Fold::Affine, reverse))
    }

    /// The greatest element so far along `dim`. A tie gives the later one, and NaN stays.
    #[track_caller]
    pub fn cummax(self, dim: impl AsIndex, order: Order) -> Self {
        self.running(check::axis("cummax", dim, D), &|a, b| a.max_pair(b, order))
    }

    /// The least element so far along `dim`, with ties and NaN as in [`Self::cummax`].
    #[track_caller]
    pub fn cummin(self, dim: impl AsIndex, order: Order) -> Self {
        self.running(check::axis("cummin", dim, D), &|a, b| a.min_pair(b, order))
    }

    /// Brent and Kung's scan, out of elementwise ops: it combines pairs, scans those, and fills in between.
    fn running(self, axis: usize, combine: &dyn Fn(Self, Self) -> Self) -> Self {
        let len = self.dims()[axis];
        if len <= 1 {
            return self;
        }
        let every_other = |start: isize, end: usize| Slice::new(start, Some(end as isize), 2);
        let of_self = |slice| self.clone().slice_dim(axis, slice);
        let (odd, even) = (every_other(1, len), every_other(2, len));
        let pairs =
            combine(of_self(every_other(0, len - 1)), of_self(odd)).eval().running(axis, combine);
        let between = combine(pairs.clone().narrow(axis, 0, (len - 1) / 2), of_self(even)).eval();
        self.slice_assign(along::<D>(axis, odd), pairs)
            .slice_assign(along::<D>(axis, even), between)
    }

    #[track_caller]
    fn scanned<const N: usize>(
        op: &'static str,
        elements: [Self; N],
        shape: &[usize],
        (axis, fold, reverse): (usize, Fold, bool),
    ) -> Self {
        or_panic(elements[0].pending.placement().holds(op, shape, Kind::Complex));
        let roots = elements.map(|tensor| tensor.pending);
        roots.iter().for_each(|root| root.prepare_for(shape));
        let (inputs, map) = Pending::into_elements(roots, Kind::Complex, Consumer::Fold);
        let map = MapSpec { shape: shape.to_vec(), ..map };
        let scan = Scan { axis, fold, reverse, exclusive: false };
        Self::from_dispatch(op, inputs.run(ScanSpec { map, scan }).into_single())
    }
}
