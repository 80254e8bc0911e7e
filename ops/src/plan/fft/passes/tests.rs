use super::*;
use crate::plan::CUBE_UNITS;
use crate::plan::fft::cube_layout::CubeLayout;
use crate::plan::fft::transform::MAX_LEN;

const CUDA: LineMemory = LineMemory::Shared { values: 12288 };
/// The least that WebGPU promises, in `f64`.
const SMALL: LineMemory = LineMemory::Shared { values: 1024 };

fn plan(len: usize, form: Form, is_strided: bool, memory: LineMemory) -> FftPlan {
    let shape = [len, 1 + usize::from(is_strided)];
    FftPlan::new(Problem::new(&Transform::new(0, len, form, false, 1.0), &shape, memory))
}

fn radices(plan: &FftPlan) -> Vec<&[usize]> {
    plan.passes.iter().map(|pass| pass.radices.as_slice()).collect()
}

fn every_plan() -> impl Iterator<Item = FftPlan> {
    let long = [10_007, 65_537, 3usize.pow(13), 7usize.pow(8), 1_048_573, MAX_LEN - 1, MAX_LEN];
    (1..=10_000).chain(long).flat_map(|len| {
        let chips = [CUDA, SMALL, LineMemory::Registers, LineMemory::Cache].into_iter();
        chips.flat_map(move |memory| {
            [false, true].map(|strided| plan(len, Form::Complex, strided, memory))
        })
    })
}

#[test]
fn common_lengths_take_few_stages() {
    assert_eq!(radices(&plan(4096, Form::Complex, false, CUDA)), [[16, 16, 16]]);
    assert_eq!(radices(&plan(1000, Form::Complex, false, CUDA)), [[10, 10, 10]]);
    assert_eq!(radices(&plan(1009, Form::Complex, false, CUDA)), [[16, 16, 8]]);
    assert_eq!(radices(&plan(512, Form::FromReal, false, CUDA)), [[8, 8, 4]]);
    assert_eq!(plan(1 << 20, Form::Complex, false, CUDA).between(Form::Complex), [1 << 20]);
    assert_eq!(radices(&plan(3360, Form::Complex, false, LineMemory::Cache)), [[8, 4, 3, 5, 7]]);
}

#[test]
fn passes_make_up_the_length_in_n_log_n() {
    for plan in every_plan() {
        let Problem { complex_len, memory, is_strided, .. } = plan.problem;
        let mut done = 1;
        for pass in &plan.passes {
            assert_eq!(pass.before, done, "{plan:?}");
            assert!(pass.len() <= memory.longest(is_strided), "{plan:?}");
            assert!(pass.radices.iter().all(|&radix| radix <= MAX_RADIX && is_smooth(radix)));
            done *= pass.len();
            if pass.is_convolution {
                assert_eq!(done, plan.size, "{plan:?}");
                done = pass.len();
            }
        }
        assert_eq!(done, plan.size, "{plan:?}");
        assert_eq!(plan.is_bluestein(), plan.passes.iter().any(|pass| pass.is_convolution));
        assert!(
            !plan.is_bluestein() || (2 * complex_len - 1..3 * complex_len).contains(&plan.size),
            "{plan:?}"
        );
        assert!(u32::try_from(plan.size).is_ok());
        assert!(plan.passes.len() <= plan.size.ilog2().max(1) as usize, "{plan:?}");
    }
}

/// The output then has room for every other pass, and one buffer of its size takes the rest.
#[test]
fn smooth_lines_between_passes_are_no_larger_than_the_output() {
    for len in [30_000, 2 * 3usize.pow(13), 1 << 20, MAX_LEN] {
        for form in [Form::Complex, Form::FromReal, Form::ToReal] {
            let numbers = form.sides(len).1 * form.output_kind().parts();
            for memory in [CUDA, SMALL, LineMemory::Registers, LineMemory::Cache] {
                let between = plan(len, form, false, memory).between(form);
                assert!(!between.is_empty() && between.iter().all(|len| 2 * len <= numbers));
            }
        }
    }
}

#[test]
fn teams_fit_their_chip() {
    for plan in every_plan() {
        let LineMemory::Shared { values } = plan.problem.memory else { continue };
        let is_strided = plan.problem.is_strided || plan.passes.len() > 1;
        for pass in &plan.passes {
            let layout = CubeLayout::new(plan.problem.memory, pass, (is_strided, is_strided), true);
            assert!(layout.lines * layout.pitch <= values, "{plan:?} {layout:?}");
            assert!((1..=CUBE_UNITS).contains(&layout.units()), "{plan:?} {layout:?}");
        }
    }
}
