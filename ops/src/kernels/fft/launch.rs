//! Turning a pass of a plan into a launch.

use cubecl::prelude::*;

use super::cpu::{LANES, fft_lanes};
use super::gpu::fft_team;
use super::pass::{CourseLaunch, Entry, Exit, Recipe};
use super::tables::Prepared;
use crate::Real;
use crate::kernels::launch::operand::sizes;
use crate::kernels::launch::view::reach;
use crate::kernels::launch::{Expression, Grid, View};
use crate::layout::Walk;
use crate::plan::fft::cube_layout::Team;
use crate::plan::fft::{CORE_RADICES, Chip, Form, Pass, Problem, Transform};

/// One launch of a transform.
pub(super) struct Step<'a> {
    transform: &'a Transform,
    prepared: &'a Prepared,
    /// The position of its pass. That after the last one only untangles.
    at: usize,
    is_last: bool,
    /// The shape of its results.
    pub(super) shape: Vec<usize>,
}

impl<'a> Step<'a> {
    /// Those for an input of `shape`.
    pub(super) fn all(
        transform: &'a Transform,
        prepared: &'a Prepared,
        shape: &[usize],
    ) -> Vec<Self> {
        let plan = &prepared.plan;
        assert_eq!(plan.problem, Problem::new(transform, shape, plan.problem.chip));
        assert!(!shape.contains(&0) && transform.kept <= transform.form.sides(transform.len).1);

        let between = plan.between(transform.form);
        let step = |(at, &len): (usize, &usize)| {
            let mut shape = shape.to_vec();
            shape[transform.axis] = len;
            Self { transform, prepared, at, is_last: at == between.len(), shape }
        };
        between.iter().chain([&transform.kept]).enumerate().map(step).collect()
    }

    /// For lines of `given` elements.
    fn recipe(&self, pass: &Pass, given: usize, column_axis: Option<usize>) -> Recipe {
        let (plan, form) = (&self.prepared.plan, self.transform.form);
        let (is_packed, size) = (plan.problem.is_packed, plan.size);
        let entry = match form {
            _ if self.at == plan.passes.len() => Entry::Untangle,
            Form::FromReal if self.at == 0 && is_packed => Entry::Pairs,
            Form::ToReal if self.at == 0 && is_packed => Entry::Tangle,
            Form::ToReal if self.at == 0 => Entry::Bins,
            _ => Entry::Plain,
        };
        let untangles = form == Form::FromReal && is_packed && !plan.untangles_apart(form);
        let exit = match form {
            Form::FromReal if self.is_last && !untangles => Exit::Bins,
            Form::ToReal if self.is_last && is_packed => Exit::Pairs,
            _ => Exit::Plain,
        };
        let read = match entry {
            Entry::Plain | Entry::Bins => size,
            Entry::Pairs => 2 * size,
            Entry::Tangle => size + 1,
            Entry::Untangle => given,
        };
        let written = match exit {
            _ if untangles || entry == Entry::Untangle => plan.problem.core + 1,
            Exit::Pairs => 2 * size,
            _ => size,
        };
        Recipe {
            entry,
            exit,
            is_padded: given < read,
            is_cut: self.shape[self.transform.axis] < written,
            chirps_in: plan.is_chirped() && self.at == 0,
            chirps_out: plan.is_chirped() && self.at + 1 == plan.passes.len(),
            is_twiddled: pass.before > 1,
            is_twice: pass.is_twice,
            untangles,
            column_axis,
        }
    }

    /// The factor of the input's imaginary parts, and those of both parts of the results.
    fn factors(&self) -> [f64; 3] {
        let &Transform { form, is_inverse, scale, .. } = self.transform;
        let sign = |conjugates: bool| if is_inverse && conjugates { -1.0 } else { 1.0 };
        let is_untangled = form == Form::FromReal && self.prepared.plan.problem.is_packed;
        let scale = if self.is_last { scale / if is_untangled { 2.0 } else { 1.0 } } else { 1.0 };
        [
            sign(self.at == 0 && form != Form::FromReal),
            scale,
            scale * sign(self.is_last && form != Form::ToReal),
        ]
    }

    pub(super) fn launch<F: Real>(&self, grid: Grid, source: &Expression, target: &View) {
        let (plan, axis) = (&self.prepared.plan, self.transform.axis);
        let alone = Pass { radices: vec![1], before: 1, is_twice: false };
        let (pass, columns) = match plan.passes.get(self.at) {
            Some(pass) => (pass, plan.size / pass.len()),
            None => (&alone, plan.problem.core + 1),
        };
        let mut strides = source.strides([]);
        strides.push(target.strides_over(&self.shape));
        let lines = Batch::new(&self.shape, &strides, axis, columns);
        let (count, len) = (lines.extents.iter().product::<usize>(), source.shape[axis]);
        let given = if self.at == 0 { self.transform.given(len) } else { len };
        let recipe = self.recipe(pass, given, lines.column_axis);

        let writes_across = plan.problem.is_across || (recipe.is_twiddled && !recipe.is_twice);
        let across = (columns > 1 || lines.are_across(source.inputs.len()), writes_across);
        let chip = plan.problem.chip;
        let team = (chip != Chip::Core).then(|| Team::new(chip, pass, across, recipe.untangles));
        let arrays = source.inputs.iter().chain([target]).chain(self.prepared.arrays());
        let reach = reach(arrays).max(2 * plan.size);
        let launch = match &team {
            Some(team) => {
                grid.spread(count.div_ceil(team.lines) * team.units(), team.units(), reach)
            }
            None => grid.plan(count.div_ceil(LANES), reach),
        };

        let lanes = |is_paired: bool| Some(1 + usize::from(is_paired));
        let reads = lanes(recipe.entry == Entry::Pairs && !recipe.is_padded);
        let writes = lanes(recipe.exit == Exit::Pairs && !recipe.is_cut);
        let input = source.bind::<F>(&lines.strides, reads, &launch);
        let output = target.operand(&lines.strides[source.inputs.len()], writes, &launch);
        let scalar = |value: f64| InputScalar::new(F::host_from(value), F::elem_type_native());
        let [sign, scale, signed_scale] = self.factors().map(scalar);
        let course = CourseLaunch::new(
            sizes(&lines.extents),
            count,
            columns,
            pass.before,
            given,
            self.shape[axis],
            plan.problem.core,
            self.transform.nyquist(),
            scalar(self.transform.ends),
            scale,
            sign,
            signed_scale,
            recipe,
        );
        let tables = self.prepared.bind(self.at.min(plan.passes.len() - 1));
        let (client, cubes, dim, address) = (grid.client, launch.count, launch.dim, launch.address);
        // SAFETY: the kernels visit only lines within `extents`, over which `strides_over` has checked
        // every array. Along the axis, the recipe has them test any index that could pass `given` or
        // the target's length. The tables are those of the plan, and so is the length of a line,
        // for which a team or a core has room. Their loops are bounded by it.
        unsafe {
            match team {
                Some(team) => fft_team::launch_unchecked::<F>(
                    client, cubes, dim, address, input, output, course, tables, team,
                ),
                None => {
                    let stages = |radix| pass.radices.iter().filter(|&&own| own == radix).count();
                    let (len, counts) = (pass.len(), sizes(&CORE_RADICES.map(stages)));
                    fft_lanes::launch_unchecked::<F>(
                        client, cubes, dim, address, input, output, course, tables, len, counts,
                        across,
                    );
                }
            }
        }
    }
}

/// The lines of a launch, in the order of a dense output.
struct Batch {
    extents: Vec<usize>,
    /// Each array's strides over the extents, and then along the axis.
    strides: Vec<Vec<isize>>,
    column_axis: Option<usize>,
}

impl Batch {
    fn new(shape: &[usize], strides: &[Vec<isize>], axis: usize, columns: usize) -> Self {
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

    /// Whether the first `arrays` have neighbouring lines closer than neighbours on a line.
    fn are_across(&self, arrays: usize) -> bool {
        let last = self.extents.len() - 1;
        let moving = || self.strides[..arrays].iter().filter(|strides| strides[last] != 0);
        let steps =
            |axis: usize| moving().map(|strides| strides[axis].unsigned_abs()).sum::<usize>();
        steps(last) < steps(last + 1)
    }
}
