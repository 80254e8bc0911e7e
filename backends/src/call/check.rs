//! What a call must satisfy before it reaches kernels that check no bounds. Locally the methods of
//! `ComplexTensor` see to that, but a server cannot know what made a call.

use argand_ops::expr::Kind::{self, Complex, Real};
use argand_ops::plan::fft::MAX_LEN;
use argand_ops::scalar::elimination::MAX_UNKNOWNS;
use argand_ops::{Fold, Window, require};
use burn_core::tensor::{DType, FloatDType};
use burn_ir::TensorIr;

use super::{Call, Layout};
use crate::table::{MAX_RANK, Table};
use crate::{
    AssignSpec, AxisSpec, Choice, Factor, FftSpec, MAX_ELEMENTS, MapSpec, ProductSpec, ReduceSpec,
    ScanSpec, ScatterSpec, SolveSpec, Update, element_shape, is_countable, shape_of,
};

/// What was found, or else the cause of the refusal.
type Checked<T = ()> = Result<T, String>;

const OP: &str = "the call";

/// Checks `call` on these `inputs`, and the `outputs` that the client expects of it.
pub(crate) fn check(
    call: &Call,
    inputs: &[Layout],
    outputs: &[TensorIr],
    table: &Table,
) -> Checked {
    Checker(table).call(call, inputs)?;
    let (made, expected) = (call.outputs(inputs), outputs.iter());
    let expected: Vec<Layout> = expected.map(|ir| (ir.shape.clone(), ir.dtype)).collect();
    require!(made == expected, "it gives {made:?}, not {expected:?}");
    for (shape, dtype) in made {
        require!(shape.len() <= MAX_RANK, "a tensor has at most {MAX_RANK} axes, not {shape}");
        table.check_size(OP, &shape, dtype.size()).map_err(text)?;
    }
    Ok(())
}

fn text(error: crate::Error) -> String {
    error.to_string()
}

struct Checker<'a>(&'a Table);

impl Checker<'_> {
    fn call(&self, call: &Call, inputs: &[Layout]) -> Checked {
        match (call, inputs) {
            (Call::Map(map), [_, ..]) => self.map(map, inputs, None),
            (Call::Truncate(map, dtype), [_, ..]) => {
                require!(dtype.is_bool() || integers(*dtype).is_ok(), "{dtype:?} is not whole");
                self.unstaged(map, inputs, &[Real])
            }
            (Call::Reduce(spec), [_, ..]) => self.reduce(spec, inputs),
            (Call::Scan(spec), [_, ..]) => self.scan(spec, inputs),
            (Call::Fft(spec), [_, ..]) => self.fft(spec, inputs),
            (Call::Product(spec), [left, right]) => self.product(spec, [left, right]),
            (Call::Solve(spec), [matrices, given]) => self.solve(spec, [matrices, given]),
            (&Call::OverlapAdd { hop, len }, [(shape, dtype)]) => {
                self.precision([*dtype])?;
                require!(shape.len() == 3 && hop > 0, "{shape} are no frames {hop} apart");
                countable(&[shape[0], len])
            }
            (&Call::Frames { hop, size }, [(shape, dtype)]) => {
                self.precision([*dtype])?;
                let fits = shape.len() == 2 && hop > 0 && countable(&[hop]).is_ok();
                require!(fits, "{shape} cannot be cut into frames {hop} apart");
                countable(&[shape[0], shape[1] / hop + 1, size])
            }
            (Call::Reshape(shape), [(own, dtype)]) => {
                self.precision([*dtype]).map(drop).or(integers(*dtype))?;
                countable(shape)?;
                let fits = shape.iter().product::<usize>() == own.num_elements();
                require!(fits, "{own} cannot become {shape:?}");
                Ok(())
            }
            (&Call::Cat(along), [first, ..]) => self.cat(along, first, inputs),
            (Call::Assign(AssignSpec { window, kind }), [tensor, values]) => {
                self.precision([tensor.1, values.1])?;
                let place = shown(tensor, *kind, Some(window))?;
                let values = shown(values, *kind, None)?;
                require!(place == values, "the values {values:?} do not fill {place:?}");
                Ok(())
            }
            (Call::Gather(spec), [tensor, indices, sorted @ ..]) => {
                self.precision([tensor.1])?;
                chosen(&elements(tensor)?, indices, sorted, spec.dim).map(drop)
            }
            (Call::Scatter(spec), [tensor, values, indices, sorted @ ..]) => {
                self.scatter(*spec, [tensor, values, indices], sorted)
            }
            (&Call::History { spec, .. }, [tensor, values, indices]) => {
                let spec = ScatterSpec { choice: Choice::Deterministic, ..spec };
                self.scatter(spec, [tensor, values, indices], &[])
            }
            (Call::Survey { sample, .. }, [(shape, dtype)]) => {
                integers(*dtype)?;
                let dim = sample.map(|sample| sample.dim);
                let samples = |dim| self.0.sorts() && shape.get(dim).is_some_and(|&len| len > 1);
                require!(dim.is_none_or(samples), "{shape} cannot be sampled along {dim:?}");
                Ok(())
            }
            (&Call::Sort { bound }, [(shape, dtype)]) => {
                integers(*dtype)?;
                let is_list = shape.len() == 1 && shape[0] > 0;
                require!(is_list && self.0.sorts(), "{} sorts no {shape}", self.0.name());
                let (add, sizes) = ((Update::Add, FloatDType::F32), (shape[0], bound));
                self.0.scatter_strategy(OP, add, sizes, Choice::Deterministic).map_err(text)?;
                Ok(())
            }
            _ => Err(format!("it cannot take {} tensors", inputs.len())),
        }
    }

    /// The one precision of some tensors.
    fn precision<const N: usize>(&self, dtypes: [DType; N]) -> Checked<FloatDType> {
        require!(dtypes.iter().all(|&one| one == dtypes[0]), "the precisions {dtypes:?} differ");
        self.0.precision(OP, dtypes[0]).map_err(text)
    }

    /// A map, with these `kinds` of outputs if they are fixed.
    fn map(&self, map: &MapSpec, inputs: &[Layout], kinds: Option<&[Kind]>) -> Checked {
        let MapSpec { program, scalars, windows, shape, dtype, .. } = map;
        self.precision([*dtype])?;
        countable(shape)?;
        program.check(scalars.len())?;
        let outputs: Vec<Kind> = program.output_kinds().collect();
        require!(
            kinds.is_none_or(|kinds| kinds == outputs),
            "the expression gives {outputs:?}, not {:?}",
            kinds.unwrap_or_default()
        );
        let counts = [program.input_kinds().len(), windows.len(), inputs.len()];
        require!(counts == [inputs.len(); 3], "it has {counts:?} inputs, windows and tensors");

        for ((input, &kind), window) in inputs.iter().zip(program.input_kinds()).zip(windows) {
            if input.1.is_float() || kind == Complex {
                self.precision([input.1])?;
            }
            let own = shown(input, kind, window.as_ref())?;
            require!(broadcasts(&own, shape), "{own:?} does not broadcast to {shape:?}");
        }
        Ok(())
    }

    /// A map for a primitive that takes it in one kernel.
    fn unstaged(&self, map: &MapSpec, inputs: &[Layout], kinds: &[Kind]) -> Checked {
        require!(!map.is_staged, "only a map or a reduction can be staged");
        self.map(map, inputs, Some(kinds))
    }

    fn cat(&self, along: AxisSpec, first: &Layout, pieces: &[Layout]) -> Checked {
        axis(along.axis, &first.0)?;
        pieces.iter().try_for_each(|piece| {
            self.precision([first.1, piece.1])?;
            shown(piece, along.kind, None)?;
            let (own, theirs) = (&first.0, &piece.0);
            let fits = own.len() == theirs.len()
                && (0..own.len()).all(|at| at == along.axis || own[at] == theirs[at]);
            require!(fits, "{own} and {theirs} cannot be joined along axis {}", along.axis);
            Ok(())
        })
    }

    fn reduce(&self, spec: &ReduceSpec, inputs: &[Layout]) -> Checked {
        let ReduceSpec { map, axes, fold, index, .. } = spec;
        integers(*index)?;
        let kind = map.program.output_kinds().next().unwrap_or(Complex);
        self.map(map, inputs, Some(&[kind]))?;
        axes.iter().try_for_each(|&one| axis(one, &map.shape))?;
        require!(axes.is_sorted_by(|a, b| a < b), "the axes {axes:?} do not ascend");
        let has_choice = spec.line_len() > 0 || spec.output_shape().contains(&0);
        require!(
            *fold != Fold::Affine && (has_choice || !fold.chooses()),
            "{fold:?} cannot reduce {:?} along {axes:?}",
            map.shape
        );
        Ok(())
    }

    fn scan(&self, ScanSpec { map, scan }: &ScanSpec, inputs: &[Layout]) -> Checked {
        let kinds: &[Kind] = match scan.fold {
            Fold::Sum | Fold::Product => &[Complex],
            Fold::Affine => &[Complex; 2],
            other => return Err(format!("{other:?} has no scan")),
        };
        self.unstaged(map, inputs, kinds)?;
        axis(scan.axis, &map.shape)
    }

    fn fft(&self, spec: &FftSpec, inputs: &[Layout]) -> Checked {
        let FftSpec { map, transforms } = spec;
        require!(!transforms.is_empty(), "it has no transform");
        self.unstaged(map, inputs, &[spec.input_kind()])?;
        let mut shape = map.shape.clone();
        for (at, one) in transforms.iter().enumerate() {
            axis(one.axis, &shape)?;
            require!(
                (1..=MAX_LEN).contains(&one.len) && one.kept <= one.form.sides(one.len).1,
                "no transform of length {} has {} results",
                one.len,
                one.kept
            );
            let follows = transforms[..at].iter().all(|before| {
                let between = [before.form.output_kind(), one.form.input_kind()];
                before.axis != one.axis && between == [Complex; 2]
            });
            require!(follows, "{one:?} cannot follow the transforms before it");
            shape = one.output_shape(&shape);
            countable(&shape)?;
        }
        self.0.check_fft(OP, spec).map_err(text)
    }

    fn product(&self, spec: &ProductSpec, inputs: [&Layout; 2]) -> Checked {
        let ProductSpec { lens, factors, result, method } = spec;
        let precision = self.precision(inputs.map(|input| input.1))?;
        self.0.check_method(OP, precision, *method).map_err(text)?;
        let kinds = [factors[0].kind, factors[1].kind, result.kind];
        let reals = kinds.iter().filter(|&&kind| kind == Real).count();
        require!(reals <= 1 && is_plain(result), "no product of {kinds:?} gives {result:?}");
        labelled(result, lens)?;
        factors.iter().zip(inputs).try_for_each(|(one, input)| factor(one, input, lens))
    }

    fn solve(&self, spec: &SolveSpec, inputs: [&Layout; 2]) -> Checked {
        let SolveSpec { lens, matrices, given } = spec;
        self.precision(inputs.map(|input| input.1))?;
        let [ref batch @ .., equations, unknowns, sides] = lens[..] else {
            return Err(format!("the lengths {lens:?} are not those of systems"));
        };
        require!(
            equations == unknowns && unknowns <= MAX_UNKNOWNS,
            "{equations} equations in {unknowns} unknowns cannot be solved"
        );
        let (rank, is_complex) = (batch.len() + 2, [matrices.kind, given.kind] == [Complex; 2]);
        let has_sides = given.axes.len() == rank || (given.axes.len() == rank - 1 && sides == 1);
        require!(
            is_complex && has_sides && is_plain(given),
            "{matrices:?} and {given:?} are not systems of {lens:?}"
        );
        labelled(&spec.result(), lens)?;
        factor(matrices, inputs[0], lens).and(factor(given, inputs[1], lens))
    }

    fn scatter(&self, spec: ScatterSpec, inputs: [&Layout; 3], sorted: &[Layout]) -> Checked {
        let [tensor, values, indices] = inputs;
        let precision = self.precision([tensor.1, values.1])?;
        let (slots, values) = (elements(tensor)?, elements(values)?);
        let place = chosen(&slots, indices, sorted, spec.dim)?;
        require!(place == values, "the values {values:?} do not fill {place:?}");
        let sizes = (values.iter().product(), slots.iter().product());
        self.0.scatter_strategy(OP, (spec.update, precision), sizes, spec.choice).map_err(text)?;
        Ok(())
    }
}

fn countable(shape: &[usize]) -> Checked {
    require!(
        !shape.is_empty() && is_countable(shape.iter().map(|&len| len as u64)),
        "the shape {shape:?} has no axis, or is past the limit of {MAX_ELEMENTS} elements"
    );
    Ok(())
}

fn axis(axis: usize, shape: &[usize]) -> Checked {
    require!(axis < shape.len(), "{shape:?} has no axis {axis}");
    Ok(())
}

fn integers(dtype: DType) -> Checked {
    require!(dtype.is_int() || dtype.is_uint(), "indices cannot be {}", dtype.name());
    Ok(())
}

fn broadcasts(own: &[usize], shape: &[usize]) -> bool {
    own.len() == shape.len() && own.iter().zip(shape).all(|(own, len)| own == len || *own == 1)
}

/// The element shape of a tensor, or of what `window` shows of it.
fn shown((stored, _): &Layout, kind: Kind, window: Option<&Window>) -> Checked<Vec<usize>> {
    let is_whole = stored.last().is_some_and(|len| len.is_multiple_of(kind.parts()));
    require!(is_whole, "{stored} cannot hold {kind:?} elements");
    let own = element_shape(stored, kind);
    let Some(window) = window else { return Ok(own) };
    window.check(&own)?;
    countable(window.shape())?;
    Ok(window.shape().to_vec())
}

fn elements(tensor: &Layout) -> Checked<Vec<usize>> {
    shown(tensor, Complex, None)
}

/// The shape of what `indices` choose from `shape`. Kernels trust only the size of the `sorted` ones.
fn chosen(shape: &[usize], indices: &Layout, sorted: &[Layout], dim: usize) -> Checked<Vec<usize>> {
    let (indices, dtype) = indices;
    integers(*dtype)?;
    axis(dim, shape).and(axis(dim, indices))?;
    let mut chosen = shape.to_vec();
    chosen[dim] = indices[dim];
    require!(broadcasts(indices, &chosen), "the indices {indices} do not fit {shape:?}");
    let expected = [([2 * indices.num_elements()].into(), DType::U32)];
    require!(sorted.is_empty() || sorted == expected, "{sorted:?} are not the sorted indices");
    countable(&chosen)?;
    Ok(chosen)
}

fn is_plain(factor: &Factor) -> bool {
    factor.window.is_none() && !factor.is_conjugated
}

/// The shape that the labels of `factor` give it.
fn labelled(factor: &Factor, lens: &[usize]) -> Checked<Vec<usize>> {
    let terms =
        lens.iter().try_fold(1isize, |all, &len| all.checked_mul(len.max(1).try_into().ok()?));
    require!(terms.is_some(), "the lengths {lens:?} make too many terms");
    let mut labels = factor.axes.concat();
    labels.sort_unstable();
    require!(
        labels.is_sorted_by(|a, b| a < b) && labels.iter().all(|&label| label < lens.len()),
        "{:?} are not distinct labels of {lens:?}",
        factor.axes
    );
    let shape = shape_of(&factor.axes, lens);
    countable(&shape)?;
    Ok(shape)
}

fn factor(factor: &Factor, input: &Layout, lens: &[usize]) -> Checked {
    let window = factor.window.as_ref();
    require!(factor.kind == Complex || window.is_none(), "a real factor has no window");
    let (own, shape) = (shown(input, factor.kind, window)?, labelled(factor, lens)?);
    require!(own == shape, "the labels give {shape:?}, but the tensor is {own:?}");
    Ok(())
}
