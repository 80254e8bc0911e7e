//! Ordering complex values on the host, by the keys that the kernels use.

use argand_ops::Complex;
use argand_ops::expr::Kind;
use argand_ops::layout::merged_around;
use argand_ops::plan::Sort;
use burn_core::backend::TensorMetadata;
use burn_core::backend::ops::IntTensorOps;
use burn_core::tensor::DType;
use burn_flex::{Flex, FlexTensor};
use rayon::slice::ParallelSliceMut;

use super::map::dense;
use super::memory::Buffer;
use super::parallel::{SharedSlice, TASK, for_each, ranges};
use super::storage::{Part, numbers, tensor, with_part};
use crate::extension::{Execute, first};
use crate::{ArgsortSpec, element_shape};

impl Execute<Flex> for ArgsortSpec {
    fn execute(self, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        let [values] = first(inputs).map(|values| dense(values, Kind::Complex));
        let lines = merged_around(&element_shape(&values.shape(), Kind::Complex), self.sort.axis);
        let positions =
            with_part!(values.dtype(), |P| argsort::<P>(numbers(&values), lines, self.sort));
        let positions = tensor(positions, self.output_shape(&values.shape()).into(), DType::I32);
        vec![Flex::int_cast(positions, self.index.into())]
    }
}

fn argsort<P: Part>(numbers: &[P], [outer, len, inner]: [usize; 3], sort: Sort) -> Buffer<i32> {
    let (values, kept) = (numbers.as_chunks::<2>().0, sort.kept);
    let mut positions = Buffer::<i32>::new(outer * kept * inner);
    let slots = SharedSlice::new(&mut positions);
    for_each(ranges(outer * inner, TASK.div_ceil(8 * len)), Vec::new, |entries, lines| {
        for (layer, column) in lines.map(|line| (line / inner, line % inner)) {
            // The position settles ties, so that any sort is stable.
            entries.clear();
            entries.extend((0..len).map(|at| {
                let [re, im] = values[(layer * len + at) * inner + column];
                let z = Complex::new(re.load(), im.load());
                let (major, minor) = (z.major_key(sort.order), z.minor_key(sort.order));
                if sort.is_descending {
                    (!major, !minor, at as i32)
                } else {
                    (major, minor, at as i32)
                }
            }));
            if kept < len {
                entries.select_nth_unstable(kept);
                entries.truncate(kept);
            }
            if kept > TASK {
                entries.par_sort_unstable()
            } else {
                entries.sort_unstable()
            }
            for (place, &(_, _, at)) in entries.iter().enumerate() {
                // SAFETY: the place is in this task's own line.
                unsafe { slots.piece((layer * kept + place) * inner + column, 1)[0] = at };
            }
        }
    });
    positions
}
