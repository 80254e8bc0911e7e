//! Turning a pass of a plan into a launch.

use cubecl::prelude::*;
use smallvec::SmallVec;

use super::cpu::{LANES, fft_cpu};
use super::gpu::{FilterLaunch, fft_gpu};
use super::pass::{Load, PassArgsLaunch, PassConfig, SideConfig, Store};
use super::tables::DevicePlan;
use crate::Real;
use crate::kernels::launch::{Expression, Grid, View, index_bound, launch, sizes};
use crate::layout::{Dims, Strides, Walk};
use crate::plan::fft::cube_layout::CubeLayout;
use crate::plan::fft::{CPU_RADICES, Form, LineMemory, Pass, Problem, Transform};

pub(super) struct PassLaunch<'a> {
    transform: &'a Transform,
    prepared: &'a DevicePlan,
    /// The position of its pass. A launch after the last pass only post-processes.
    at: usize,
    is_last: bool,
    pub(super) shape: Vec<usize>,
    /// What a filter multiplies the spectrum by, and the scale of the spectrum itself.
    pub(super) filter: Option<(&'a Expression, f64)>,
}

impl<'a> PassLaunch<'a> {
    /// The launches for an input of `shape`.
    pub(super) fn all(
        transform: &'a Transform,
        prepared: &'a DevicePlan,
        shape: &[usize],
    ) -> Vec<Self> {
        let plan = &prepared.plan;
        let Problem { memory, is_filter, .. } = plan.problem;
        assert_eq!(plan.problem, Problem { is_filter, ..Problem::new(transform, shape, memory) });
        assert!(
            !shape.contains(&0) && transform.output_len <= transform.form.sides(transform.len).1
        );
        assert!(transform.sides_fit(shape[transform.axis]));

        let between = plan.between(transform.form);
        let step = |(at, &len): (usize, &usize)| {
            let mut shape = shape.to_vec();
            shape[transform.axis] = len;
            Self { transform, prepared, at, is_last: at == between.len(), shape, filter: None }
        };
        between.iter().chain([&transform.output_len]).enumerate().map(step).collect()
    }

    fn config(&self, pass: &Pass, input_len: usize, column_axis: Option<usize>) -> PassConfig {
        let (plan, form) = (&self.prepared.plan, self.transform.form);
        let (is_packed, size) = (plan.problem.is_packed, plan.size);
        let load = match form {
            _ if self.at == plan.passes.len() => Load::R2cPostprocess,
            Form::FromReal if self.at == 0 && is_packed => Load::PackedReals,
            Form::ToReal if self.at == 0 && is_packed => Load::C2rPreprocess,
            Form::ToReal if self.at == 0 => Load::Hermitian,
            _ => Load::Plain,
        };
        let postprocesses = form == Form::FromReal && is_packed && !plan.postprocesses_apart(form);
        let store = match form {
            Form::FromReal if self.is_last && !postprocesses => Store::Hermitian,
            Form::ToReal if self.is_last && is_packed => Store::PackedReals,
            _ => Store::Plain,
        };
        let read = match load {
            Load::Plain | Load::Hermitian => size,
            Load::PackedReals => 2 * size,
            Load::C2rPreprocess => size + 1,
            Load::R2cPostprocess => input_len,
        };
        let written = match store {
            _ if postprocesses || load == Load::R2cPostprocess => plan.problem.complex_len + 1,
            Store::PackedReals => 2 * size,
            _ => size,
        };
        PassConfig {
            load,
            store,
            is_padded: input_len < read,
            is_cut: self.shape[self.transform.axis] < written,
            input: SideConfig::of(self.transform.input, self.at == 0),
            output: SideConfig::of(self.transform.output, self.is_last),
            chirps_in: plan.is_bluestein() && self.at == 0,
            chirps_out: plan.is_bluestein() && self.at + 1 == plan.passes.len(),
            is_twiddled: pass.before > 1,
            is_convolution: pass.is_convolution,
            postprocesses,
            column_axis,
        }
    }

    /// The factor of the input's imaginary parts, and those of both parts of the results.
    fn factors(&self) -> [f64; 3] {
        let &Transform { form, is_inverse, scale, .. } = self.transform;
        let sign = |conjugates: bool| if is_inverse && conjugates { -1.0 } else { 1.0 };
        let is_postprocessed = form == Form::FromReal && self.prepared.plan.problem.is_packed;
        let scale =
            if self.is_last { scale / if is_postprocessed { 2.0 } else { 1.0 } } else { 1.0 };
        [
            sign(self.at == 0 && form != Form::FromReal),
            scale,
            if self.filter.is_some() {
                -scale
            } else {
                scale * sign(self.is_last && form != Form::ToReal)
            },
        ]
    }

    pub(super) fn launch<F: Real>(&self, grid: Grid, source: &Expression, target: &View) {
        let grid = grid.for_work(source.work().saturating_add(3 * target.count()));
        let (plan, axis) = (&self.prepared.plan, self.transform.axis);
        let alone = Pass { radices: vec![1], before: 1, is_convolution: false };
        let (pass, columns) = match plan.passes.get(self.at) {
            Some(pass) => (pass, plan.size / pass.len()),
            None => (&alone, plan.problem.complex_len + 1),
        };
        let mut strides = source.strides([]);
        strides.push(target.strides_over(&self.shape));
        strides.extend(self.filter.iter().flat_map(|(factor, _)| factor.strides([])));
        let lines = Batch::new(&self.shape, &strides, axis, columns);
        let (count, len) = (lines.extents.iter().product::<usize>(), source.shape[axis]);
        let input_len = if self.at == 0 { self.transform.input_len(len) } else { len };
        let config = self.config(pass, input_len, lines.column_axis);

        let writes_strided =
            plan.problem.is_strided || (config.is_twiddled && !config.is_convolution);
        let strided = (columns > 1 || lines.are_strided(source.inputs.len()), writes_strided);
        let memory = plan.problem.memory;
        let layout = (memory != LineMemory::Cache)
            .then(|| CubeLayout::new(memory, pass, strided, config.postprocesses));
        let arrays = source.inputs.iter().chain([target]).chain(self.prepared.arrays());
        let factors = self.filter.iter().flat_map(|(factor, _)| &factor.inputs);
        let index_bound = index_bound(arrays.chain(factors)).max(2 * plan.size);
        let dims = match &layout {
            Some(layout) => {
                grid.whole_cubes(count.div_ceil(layout.lines), layout.units(), index_bound)
            }
            None => grid.dims(count.div_ceil(LANES), index_bound),
        };

        let lanes = |is_paired: bool| Some(1 + usize::from(is_paired));
        let reads = lanes(config.load == Load::PackedReals && !config.is_padded);
        let writes = lanes(config.store == Store::PackedReals && !config.is_cut);
        let input = source.bind::<F>(&lines.strides, reads, &dims);
        let output = target.strided(&lines.strides[source.inputs.len()], writes, &dims);
        let scalar = |value: f64| InputScalar::new(F::host_from(value), F::elem_type_native());
        let [sign, scale, signed_scale] = self.factors().map(scalar);
        let args = PassArgsLaunch::new(
            sizes(&lines.extents),
            count,
            columns,
            pass.before,
            input_len,
            self.shape[axis],
            plan.problem.complex_len,
            self.transform.nyquist(),
            self.transform.input.origin,
            self.transform.output.origin,
            scalar(self.transform.edge_scale),
            scale,
            sign,
            signed_scale,
            config,
        );
        let tables = self.prepared.bind(self.at.min(plan.passes.len() - 1));

        // SAFETY: the kernels visit only lines within `extents`, over which `strides_over` has
        // checked every array. Along the axis, the config has them test any index that could pass
        // `input_len` or the target's length. The tables and the line length are the plan's, which
        // fits the line memory.
        unsafe {
            match layout {
                Some(layout) => {
                    let filter = self.filter.iter().map(|&(factor, scale)| {
                        let strides = &lines.strides[source.inputs.len() + 1..];
                        FilterLaunch::new(factor.bind::<F>(strides, Some(1), &dims), scalar(scale))
                    });
                    launch!(grid, dims => fft_gpu::<F>(input, output, filter.collect(), args, tables, layout))
                }
                None => {
                    let stages = |radix| pass.radices.iter().filter(|&&own| own == radix).count();
                    let (len, counts) = (pass.len(), sizes(&CPU_RADICES.map(stages)));
                    launch!(grid, dims => fft_cpu::<F>(
                        input, output, args, tables, len, counts, len.is_power_of_two(), strided,
                    ));
                }
            }
        }
    }
}

/// The lines of a launch, in the order of a dense output.
struct Batch {
    extents: Dims,
    /// Each array's strides over the extents, and then along the axis.
    strides: SmallVec<[Strides; 3]>,
    column_axis: Option<usize>,
}

impl Batch {
    fn new(shape: &[usize], strides: &[Strides], axis: usize, columns: usize) -> Self {
        // Columns take the place of the axis. An array of their own keeps them from being merged.
        let (mut shape, mut arrays) = (shape.to_vec(), strides.to_vec());
        shape[axis] = columns;
        arrays.iter_mut().for_each(|array| array[axis] = 0);
        arrays.push((0..shape.len()).map(|own| isize::from(own == axis)).collect());
        let Walk { shape: extents, strides: mut merged } = Walk::new(&shape, &arrays);
        let marks = merged.pop().expect("it was pushed");
        merged.iter_mut().zip(strides).for_each(|(merged, array)| merged.push(array[axis]));
        Self { extents, strides: merged, column_axis: marks.iter().position(|&mark| mark == 1) }
    }

    /// Whether, in the first `arrays`, the stride between lines is less than that along a line.
    fn are_strided(&self, arrays: usize) -> bool {
        let last = self.extents.len() - 1;
        let moving = || self.strides[..arrays].iter().filter(|strides| strides[last] != 0);
        let steps =
            |axis: usize| moving().map(|strides| strides[axis].unsigned_abs()).sum::<usize>();
        steps(last) < steps(last + 1)
    }
}
