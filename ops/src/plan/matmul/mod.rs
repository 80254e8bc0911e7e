//! Sums of products over any axes, as plain data.
//!
//! An axis of the sum is a label, and every array has a stride along every label. A stride of zero
//! repeats a factor, or adds up into the result, so the strides alone say which matrices multiply.

mod split_k;
mod tiling;

use core::cmp::Reverse;

use crate::layout::{Dims, Strides, Walk};
pub use split_k::MAX_TERMS;
pub(crate) use split_k::SplitK;
pub(crate) use tiling::{Tiling, UnitLayout};

/// The terms of one block of a blocked summation, whose error hardly grows with its length.
pub const RUN: usize = 64;

/// The strides along each label of an array, each of whose `axes` runs over some labels in
/// row-major order.
pub fn label_strides(axes: &[Vec<usize>], strides: &[isize], lens: &[usize]) -> Strides {
    let mut by_label = Strides::from_elem(0, lens.len());
    for (labels, &(mut stride)) in axes.iter().zip(strides) {
        for &label in labels.iter().rev().filter(|&&label| lens[label] > 1) {
            by_label[label] += stride;
            stride *= lens[label] as isize;
        }
    }
    by_label
}

/// The pairs of parts of the factors that go into a part of the result, which is the XOR of the two.
/// The arrays have this many `parts`. The product of two imaginary parts is subtracted.
pub(crate) fn pairs([left, right, out]: [usize; 3]) -> Vec<(usize, usize)> {
    let all = [(0, 0), (0, 1), (1, 1), (1, 0)].into_iter();
    all.filter(|&(a, b)| a < left && b < right && a ^ b < out).collect()
}

/// The labels as a batch of matrix products. Each walk has the strides of the left factor, the right
/// one and the result.
#[derive(Debug)]
pub struct MatmulAxes {
    /// All three arrays move.
    pub batch: Walk,
    /// The right factor stays.
    pub rows: Walk,
    /// The left factor stays.
    pub columns: Walk,
    /// The result stays.
    pub inner: Walk,
}

/// The lengths of a batch of matrix products.
#[derive(Clone, Copy, Debug)]
pub struct MatmulSizes {
    pub batch: usize,
    pub rows: usize,
    pub columns: usize,
    /// The terms of each sum.
    pub inner: usize,
}

impl MatmulAxes {
    /// Sorts the labels by the `strides` of the three arrays.
    pub fn new(lens: &[usize], strides: [&[isize]; 3]) -> Self {
        let [left, right, out] = strides;
        let mut labels: Dims = (0..lens.len()).filter(|&label| lens[label] != 1).collect();
        labels.sort_by_key(|&label| Reverse((out[label], left[label].abs() + right[label].abs())));
        let group = |label: usize| match (left[label], right[label], out[label]) {
            (_, _, 0) => 3,
            (_, 0, _) => 1,
            (0, _, _) => 2,
            _ => 0,
        };
        let [batch, rows, columns, inner] = [0, 1, 2, 3].map(|wanted| {
            let own = labels.iter().filter(|&&label| group(label) == wanted);
            let shape: Dims = own.clone().map(|&label| lens[label]).collect();
            let pick =
                |array: &[isize]| own.clone().map(|&label| array[label]).collect::<Strides>();
            Walk::new(&shape, &strides.map(pick))
        });
        Self { batch, rows, columns, inner }
    }

    pub fn sizes(&self) -> MatmulSizes {
        let [batch, rows, columns, inner] =
            [&self.batch, &self.rows, &self.columns, &self.inner].map(Walk::count);
        MatmulSizes { batch, rows, columns, inner }
    }

    /// The groups that a factor, or the result, moves along: the batch, its lines, and along a line.
    #[inline]
    pub fn of(&self, array: usize) -> [&Walk; 3] {
        match array {
            0 => [&self.batch, &self.rows, &self.inner],
            1 => [&self.batch, &self.columns, &self.inner],
            _ => [&self.batch, &self.rows, &self.columns],
        }
    }

    /// Whether the batch lies along memory, so that a cube needs several products to use all that it fetches.
    pub(crate) fn is_strided(&self) -> bool {
        self.batch.count() > 1 && (0..3).any(|array| self.order(array)[0] == 0)
    }

    /// The positions in [`Self::of`], from the one along which the array's elements lie closest.
    pub(crate) fn order(&self, array: usize) -> [usize; 3] {
        let steps = self.of(array).map(|walk| walk.strides[array][walk.shape.len() - 1]);
        let mut order = [2, 1, 0];
        order.sort_by_key(|&axis| (steps[axis] == 0, steps[axis].abs()));
        order
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_that_one_factor_lacks_joins_the_other_ones_lines() {
        // A gate, times a state of the shape [8, 2, 4].
        let (lens, state) = ([8, 2, 2, 4], [16, 8, 2]);
        let gate = label_strides(&[vec![1], vec![2]], &[4, 2], &lens);
        let before = label_strides(&[vec![0], vec![2], vec![3]], &state, &lens);
        let after = label_strides(&[vec![0, 1, 3]], &[2], &lens);
        let groups = MatmulAxes::new(&lens, [&gate, &before, &after]);
        assert_eq!(groups.of(1).map(|walk| walk.shape.to_vec()), [vec![1], vec![8, 4], vec![2]]);
        assert_eq!(groups.columns.strides.concat(), [0, 0, 16, 2, 16, 2]);
        assert_eq!(groups.order(2), [2, 1, 0]);
    }
}
