//! Walking several strided arrays together.

use core::ops::Range;

use smallvec::{SmallVec, smallvec};

/// The lengths of some axes. Few tensors have more than fit without an allocation.
pub type Dims = SmallVec<[usize; 6]>;

/// The strides of some axes.
pub type Strides = SmallVec<[isize; 6]>;

/// The strides of a dense row-major array of `shape`, each element of which takes `parts` numbers.
pub fn dense_strides(shape: &[usize], parts: usize) -> Strides {
    let mut strides: Strides = smallvec![0; shape.len()];
    let mut stride = parts;
    for (axis, &len) in shape.iter().enumerate().rev() {
        strides[axis] = stride as isize;
        stride *= len;
    }
    strides
}

/// Turns the shape and strides of stored numbers into strides from element to element, with zero
/// along each axis of length one, so that it broadcasts.
///
/// `None` if the parts of an element are not adjacent.
pub fn element_strides(
    shape: &[usize],
    strides: impl IntoIterator<Item = isize>,
    parts: usize,
) -> Option<Strides> {
    let mut strides: Strides = strides.into_iter().collect();
    let last = shape.len() - 1;
    if parts > 1 && strides[last] != 1 {
        return None;
    }
    strides[last] *= parts as isize;
    for (axis, stride) in strides.iter_mut().enumerate() {
        if shape[axis] == if axis == last { parts } else { 1 } {
            *stride = 0;
        }
    }
    Some(strides)
}

/// A row-major walk over a shape, with as few axes as the strides of its arrays allow.
#[derive(Debug, PartialEq)]
pub struct Walk {
    /// The merged shape. It has at least one axis.
    pub shape: Dims,
    /// Each array's strides over the merged shape.
    pub strides: SmallVec<[Strides; 3]>,
}

impl Walk {
    /// Merges the axes of `shape`.
    pub fn new(shape: &[usize], arrays: &[impl AsRef<[isize]>]) -> Self {
        let arrays = || arrays.iter().map(AsRef::as_ref);
        let mut walk =
            Self { shape: smallvec![1], strides: arrays().map(|_| smallvec![0]).collect() };
        for (axis, &len) in shape.iter().enumerate().filter(|&(_, &len)| len != 1) {
            let last = walk.shape.len() - 1;
            let continues =
                |(merged, array): (&Strides, &[isize])| merged[last] == array[axis] * len as isize;
            if walk.shape[last] == 1 || walk.strides.iter().zip(arrays()).all(continues) {
                walk.shape[last] *= len;
                walk.strides.iter_mut().for_each(|merged| merged.truncate(last));
            } else {
                walk.shape.push(len);
            }
            for (merged, array) in walk.strides.iter_mut().zip(arrays()) {
                merged.push(array[axis]);
            }
        }
        walk
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    #[inline]
    pub fn row_len(&self) -> usize {
        self.shape[self.shape.len() - 1]
    }

    /// How many elements of a row to load at once. Two complex `f32` values fill a GPU's widest load.
    pub(crate) fn lanes(&self) -> usize {
        if self.row_len().is_multiple_of(2) { 2 } else { 1 }
    }

    /// Its shape, with the rows counted in spans of `span` elements.
    pub(crate) fn spans(&self, span: usize) -> Dims {
        let mut spans = self.shape.clone();
        spans[self.shape.len() - 1] = self.row_len().div_ceil(span);
        spans
    }

    /// Each array's strides over its axes, and then over those of `inner`.
    pub(crate) fn strides_before(&self, inner: &Self) -> Vec<Strides> {
        let both = self.strides.iter().zip(&inner.strides);
        both.map(|(outer, inner)| outer.iter().chain(inner).copied().collect()).collect()
    }

    /// The offset of one element in one array.
    #[inline]
    pub fn offset(&self, array: usize, element: usize) -> isize {
        let (mut rest, mut offset) = (element, 0);
        for (&len, &stride) in self.shape[1..].iter().zip(&self.strides[array][1..]).rev() {
            offset += (rest % len) as isize * stride;
            rest /= len;
        }
        offset + rest as isize * self.strides[array][0]
    }

    /// The offsets of all elements in one array.
    pub fn offsets(&self, array: usize) -> impl Iterator<Item = isize> {
        let runs = self.runs(array, 0..self.count());
        runs.flat_map(|run| (0..run.len as isize).map(move |at| run.offset + at * run.step))
    }

    /// The evenly spaced runs in which one array holds these elements.
    #[inline]
    pub fn runs(&self, array: usize, mut elements: Range<usize>) -> impl Iterator<Item = Run> {
        let (strides, last) = (&self.strides[array], self.shape.len() - 1);
        let (row_len, step) = (self.shape[last], strides[last]);
        let (rows, down) =
            if last == 0 { (1, 0) } else { (self.shape[last - 1], strides[last - 1]) };
        // Divisions would cost a short row more than its elements, so the next rows are stepped to.
        let (mut rows_left, mut row_start) = (0, 0);
        core::iter::from_fn(move || {
            if elements.is_empty() {
                return None;
            }
            let mut skipped = 0;
            if last == 0 {
                skipped = elements.start;
            } else if rows_left == 0 {
                skipped = elements.start % row_len;
                rows_left = rows - 1 - elements.start / row_len % rows;
                row_start = self.offset(array, elements.start - skipped);
            } else {
                rows_left -= 1;
                row_start += down;
            }
            let len = elements.len().min(row_len - skipped);
            elements.start += len;
            Some(Run { offset: row_start + skipped as isize * step, step, len })
        })
    }
}

/// A shape as lines, which are its slices along some axes: each gives one result of a reduction.
pub struct Lines {
    /// From line to line.
    pub kept: Walk,
    /// Along one line.
    pub along: Walk,
}

impl Lines {
    pub fn new(shape: &[usize], arrays: &[Strides], axes: &[usize]) -> Self {
        let walk = |is_along: bool| {
            let chosen = (0..shape.len()).filter(|axis| axes.contains(axis) == is_along);
            let pick = |array: &Strides| chosen.clone().map(|axis| array[axis]).collect();
            let arrays: SmallVec<[Strides; 3]> = arrays.iter().map(pick).collect();
            Walk::new(&chosen.clone().map(|axis| shape[axis]).collect::<Dims>(), &arrays)
        };
        Self { kept: walk(false), along: walk(true) }
    }

    /// Whether the stride between lines is less than that along a line.
    pub fn is_strided(&self) -> bool {
        let steps = |walk: &Walk| -> usize {
            walk.strides.iter().map(|strides| strides[strides.len() - 1].unsigned_abs()).sum()
        };
        self.kept.count() > 1 && steps(&self.kept) < steps(&self.along)
    }
}

/// Evenly spaced elements of an array.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub offset: isize,
    pub step: isize,
    pub len: usize,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dense_arrays_merge_into_one_axis() {
        let walk = Walk::new(&[2, 1, 3, 4], &[&dense_strides(&[2, 1, 3, 4], 2)]);
        assert_eq!(walk, Walk { shape: smallvec![24], strides: smallvec![smallvec![2]] });
    }

    #[test]
    fn padded_rows_and_broadcasts_keep_their_axes() {
        let padded = element_strides(&[2, 10, 1026], [11520, 1152, 1], 2).unwrap();
        let column = element_strides(&[2, 10, 1], [10, 1, 1], 1).unwrap();
        let walk = Walk::new(&[2, 10, 513], &[&padded, &column]);
        assert_eq!(walk.shape[..], [20, 513]);
        assert_eq!([&walk.strides[0][..], &walk.strides[1]], [[1152, 2], [1, 0]]);
        assert_eq!(walk.offsets(0).skip(512).take(2).collect::<Vec<_>>(), [1024, 1152]);
    }

    #[test]
    fn parts_that_are_apart_have_no_element_strides() {
        assert_eq!(element_strides(&[3, 4], [1, 3], 2), None);
    }
}
