//! Batches of small linear systems on the host.

use argand_ops::expr::Kind;
use argand_ops::layout::Walk;
use argand_ops::scalar::elimination::System;
use burn_flex::{Flex, FlexTensor};
use rayon::prelude::*;

use super::memory::zeros;
use super::source::TASK;
use super::storage::{Labelled, Part, element, tensor, with_part};
use crate::call::SolveSpec;
use crate::extension::{Execute, first};
use crate::stored_shape;

impl Execute<Flex> for SolveSpec {
    fn execute(self, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        vec![with_part!(inputs[0].dtype(), |P| solve::<P>(first(inputs), &self))]
    }
}

fn solve<P: Part>([matrices, rhs]: [FlexTensor; 2], spec: &SolveSpec) -> FlexTensor {
    let (outer, &[_, unknowns, sides]) =
        spec.lens.split_last_chunk().expect("there are three labels");
    let shape = stored_shape(&spec.output_shape(), Kind::Complex);
    let mut out: Vec<P> = zeros(shape.num_elements());

    let matrices = Labelled::new(matrices, &spec.matrices, &spec.lens);
    let rhs = Labelled::new(rhs, &spec.rhs, &spec.lens);
    let batch = Walk::new(outer, &[&matrices.strides, &rhs.strides]);
    let width = unknowns + sides;
    let system = System { start: 0, apart: unknowns * width, stride: width, unknowns, width };

    let each = out.par_chunks_mut(2 * unknowns * sides).enumerate();
    let scratch = || vec![<P::Wide>::default(); 2 * system.apart];
    each.with_min_len(TASK / system.apart / unknowns + 1).for_each_init(
        scratch,
        |cells, (index, out)| {
            for (array, (source, columns)) in
                [(&matrices, 0..unknowns), (&rhs, unknowns..width)].into_iter().enumerate()
            {
                let (start, numbers) = (batch.offset(array, index), source.numbers::<P>());
                let [down, along] = [0, 1 + array].map(|at| source.strides[outer.len() + at]);
                for row in 0..unknowns {
                    for (step, column) in (0..).zip(columns.clone()) {
                        let z = element(numbers.run(start + row as isize * down + step * along, 2));
                        system.write(
                            cells,
                            row,
                            column,
                            if source.is_conjugated { z.conj() } else { z },
                        );
                    }
                }
            }
            system.solve_on_host(cells);
            for (at, pair) in out.as_chunks_mut().0.iter_mut().enumerate() {
                let z = system.read(cells, at / sides, unknowns + at % sides);
                *pair = [P::store(z.re), P::store(z.im)];
            }
        },
    );
    tensor(out, shape, P::dtype())
}
