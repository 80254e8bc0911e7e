//! Another way to look at an array's elements: permuted, broadcast, sliced, in frames or along a
//! diagonal.

use core::hash::{Hash, Hasher};
use core::ops::Range;

use serde::{Deserialize, Serialize};
use smallvec::smallvec;

use super::Strides;
use crate::require;

/// Shows elements of a source array in a shape of its own, without moving them, as a strided view
/// does.
///
/// An axis of the window that no axis of the source follows is broadcast.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[must_use]
pub struct Window {
    shape: Vec<usize>,
    /// One for each axis of the source, or of its frames.
    maps: Vec<AxisMap>,
    frames: Option<Box<Frames>>,
}

/// What a window shows, with one axis cut into frames that may overlap.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Frames {
    /// It shows no element twice, except in frames of its own.
    pub of: Window,
    /// It becomes two axes: from frame to frame, and then within one.
    pub axis: usize,
    /// The elements from one frame to the next.
    pub hop: usize,
    /// The elements of a frame.
    pub size: usize,
}

impl Frames {
    /// Only whole frames count.
    pub fn shape(&self) -> Vec<usize> {
        let mut shape = self.of.shape.clone();
        let count = shape[self.axis].checked_sub(self.size).map_or(0, |rest| rest / self.hop + 1);
        shape.splice(self.axis..=self.axis, [count, self.size]);
        shape
    }
}

/// The source's coordinate is `start + step * at[along]`, for the element `at` of the window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct AxisMap {
    along: usize,
    start: usize,
    step: isize,
}

/// Of the start, a kernel depends only on the alignment.
impl Hash for AxisMap {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.along, self.start % 8, self.step).hash(state);
    }
}

impl Window {
    /// Shows all of a source of this shape, as it is.
    pub fn whole(shape: &[usize]) -> Self {
        let maps = (0..shape.len()).map(|along| AxisMap { along, start: 0, step: 1 });
        Self { shape: shape.to_vec(), maps: maps.collect(), frames: None }
    }

    /// Shows all of the frames.
    pub fn framed(frames: Frames) -> Self {
        let whole = Self::whole(&frames.shape());
        Self { frames: Some(Box::new(frames)), ..whole }
    }

    /// The frames that it looks at, if any, and how it does.
    pub fn unframed(mut self) -> (Option<Frames>, Self) {
        (self.frames.take().map(|frames| *frames), self)
    }

    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// Makes each `axis` follow axis `along(axis)` of `shape`. One of length one stays put.
    pub fn rearranged(mut self, shape: &[usize], along: impl Fn(usize) -> usize) -> Self {
        for map in &mut self.maps {
            map.step *= isize::from(self.shape[map.along] != 1);
            map.along = along(map.along);
        }
        Self { shape: shape.to_vec(), ..self }
    }

    /// Axis `i` of the result is its axis `axes[i]`.
    pub fn permuted(self, axes: &[usize]) -> Self {
        let shape: Vec<usize> = axes.iter().map(|&axis| self.shape[axis]).collect();
        let places = inverse(axes);
        self.rearranged(&shape, |axis| places[axis])
    }

    /// Keeps every `step`th element of `range` along `axis`, from its end if `step` is negative.
    pub fn sliced(mut self, axis: usize, range: Range<usize>, step: isize) -> Self {
        let len = range.len().div_ceil(step.unsigned_abs());
        let first = match len {
            0 => 0,
            _ if step < 0 => range.end - 1,
            _ => range.start,
        };
        self.shape[axis] = len;
        for map in self.maps.iter_mut().filter(|map| map.along == axis) {
            map.start = map.start.wrapping_add_signed(map.step * first as isize);
            map.step *= if len > 1 { step } else { 1 };
        }
        self
    }

    /// Runs backward along `axis`.
    pub fn flipped(self, axis: usize) -> Self {
        let all = 0..self.shape[axis];
        self.sliced(axis, all, -1)
    }

    /// Has a length of one along the axes that were broadcast.
    pub fn without_repeats(mut self) -> Self {
        for (axis, len) in self.shape.iter_mut().enumerate() {
            if !self.maps.iter().any(|map| map.along == axis && map.step != 0) {
                *len = (*len).min(1);
            }
        }
        self
    }

    /// Whether it is sure to show no element twice.
    pub fn is_injective(&self) -> bool {
        let moves = |axis| self.maps.iter().any(|map| map.along == axis && map.step != 0);
        self.frames.is_none()
            && (0..self.shape.len()).all(|axis| self.shape[axis] <= 1 || moves(axis))
    }

    /// Says what is wrong with a window that comes from elsewhere, onto a source of this shape.
    pub fn check(&self, source: &[usize]) -> Result<(), String> {
        let mut source = source.to_vec();
        if let Some(frames) = &self.frames {
            frames.of.check(&source)?;
            require!(
                frames.axis < frames.of.shape.len() && frames.hop > 0,
                "{frames:?} are malformed"
            );
            source = frames.shape();
        }
        let has_axes = self.maps.iter().all(|map| map.along < self.shape.len());
        require!(has_axes && self.maps.len() == source.len(), "{self:?} does not fit {source:?}");
        require!(self.is_within(&source), "{self:?} reaches outside {source:?}");
        Ok(())
    }

    fn is_within(&self, source: &[usize]) -> bool {
        let ends_within = |(map, &len): (&AxisMap, &usize)| {
            let travel = map.step as i128 * (self.shape[map.along] as i128 - 1);
            map.start < len && (0..len as i128).contains(&(map.start as i128 + travel))
        };
        self.shape.contains(&0) || self.maps.iter().zip(source).all(ends_within)
    }

    /// The offset of its first element and its own strides, in a source of this layout.
    ///
    /// # Panics
    ///
    /// If it reaches outside the source.
    pub fn locate(&self, shape: &[usize], strides: &[isize]) -> (isize, Strides) {
        let Some(frames) = &self.frames else { return self.follow(0, shape, strides) };
        let (offset, mut strides) = frames.of.locate(shape, strides);
        strides.insert(frames.axis, strides[frames.axis] * frames.hop as isize);
        self.follow(offset, &frames.shape(), &strides)
    }

    fn follow(&self, mut offset: isize, shape: &[usize], strides: &[isize]) -> (isize, Strides) {
        assert_eq!(shape.len(), self.maps.len(), "{self:?} has not the rank of {shape:?}");
        let mut own: Strides = smallvec![0; self.shape.len()];
        if self.shape.contains(&0) {
            return (0, own);
        }
        assert!(self.is_within(shape), "{self:?} reaches outside {shape:?}");
        for (map, &stride) in self.maps.iter().zip(strides) {
            let steps = self.shape[map.along] as isize - 1;
            offset += map.start as isize * stride;
            own[map.along] += map.step * stride * steps.min(1);
        }
        (offset, own)
    }

    /// A range along each axis of the source, and then a permutation, if it is no more than that.
    pub fn as_block(&self) -> Option<(Vec<Range<usize>>, Vec<usize>)> {
        let places: Vec<usize> = self.maps.iter().map(|map| map.along).collect();
        let is_permutation = self.frames.is_none()
            && places.len() == self.shape.len()
            && (0..places.len()).all(|axis| places.contains(&axis));
        let range = |map: &AxisMap| {
            let len = self.shape[map.along];
            (len == 1 || map.step == 1).then(|| map.start..map.start + len)
        };
        let ranges = self.maps.iter().map(range).collect::<Option<_>>()?;
        is_permutation.then(|| (ranges, inverse(&places)))
    }
}

/// The permutation that undoes `axes`.
pub fn inverse(axes: &[usize]) -> Vec<usize> {
    let mut places = vec![0; axes.len()];
    axes.iter().enumerate().for_each(|(place, &axis)| places[axis] = place);
    places
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_compose() {
        // Columns 8, 5 and 2 of a matrix, as rows, and then those rows from the last.
        let window = Window::whole(&[4, 10]).sliced(1, 1..9, -3).permuted(&[1, 0]).flipped(0);
        assert_eq!(window.shape(), [3, 4]);
        assert_eq!(window.locate(&[4, 10], &[10, 1]), (2, smallvec![3, 10]));
        assert_eq!(window.as_block(), None);
    }

    #[test]
    fn a_broadcast_axis_has_no_stride() {
        let window = Window::whole(&[3, 1]).rearranged(&[2, 3, 5], |axis| axis + 1);
        assert_eq!(window.locate(&[3, 1], &[1, 1]), (0, smallvec![0, 1, 0]));
        assert_eq!(window.without_repeats().shape(), [1, 3, 1]);
    }

    #[test]
    fn frames_overlap() {
        let of = Window::whole(&[2, 10]).sliced(1, 1..10, 1);
        let window = Window::framed(Frames { of, axis: 1, hop: 2, size: 4 }).flipped(2);
        assert_eq!(window.shape(), [2, 3, 4]);
        assert_eq!(window.locate(&[2, 10], &[10, 1]), (4, smallvec![10, 2, -1]));
        assert_eq!(window.as_block(), None);
    }

    #[test]
    fn a_block_is_a_slice_and_a_permutation() {
        let window = Window::whole(&[2, 3, 4]).permuted(&[1, 2, 0]).sliced(1, 1..3, 1);
        assert_eq!(window.as_block(), Some((vec![0..2, 0..3, 1..3], vec![1, 2, 0])));
    }
}
