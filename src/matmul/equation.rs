//! An einsum equation, checked against the shapes of its operands.

use burn_einsum::ELLIPSIS;

use crate::check;

/// The letters come first, and then the axes that an ellipsis stands for.
const LETTERS: usize = ELLIPSIS as usize;

/// The label of every axis, and the length of every label.
pub(super) struct Equation {
    /// An operand that is a scalar has no labels, and the shape `[1]`.
    pub(super) inputs: Vec<Vec<usize>>,
    pub(super) output: Vec<usize>,
    pub(super) lens: Vec<usize>,
}

impl Equation {
    #[track_caller]
    pub(super) fn new(text: &str, shapes: &[&[usize]]) -> Self {
        let parsed = match burn_einsum::parse(text) {
            Ok(parsed) => parsed,
            Err(error) => panic!(
                "einsum: in {text:?}, {}",
                error.to_string().trim_start_matches("einsum(): ")
            ),
        };
        let (named, given) = (parsed.inputs().len(), shapes.len());
        assert!(named == given, "einsum: {text:?} names {named} operands, but {given} were given");

        let mut widths = Vec::new();
        for (operand, (labels, shape)) in parsed.inputs().iter().zip(shapes).enumerate() {
            let letters = labels.iter().filter(|&&label| label != ELLIPSIS).count();
            let fits = match labels.len() {
                0 => *shape == [1],
                len if len > letters => letters <= shape.len(),
                _ => letters == shape.len(),
            };
            assert!(
                fits,
                "einsum: {text:?} has {letters} labels for operand {operand}, whose shape is {shape:?}"
            );
            widths.push(if labels.len() > letters { shape.len() - letters } else { 0 });
        }
        // Ellipses line up at their ends.
        let widest = widths.iter().copied().max().unwrap_or(0);
        let spelt = |labels: &[u8], width: usize| -> Vec<usize> {
            let each = |&label: &u8| match usize::from(label) {
                LETTERS => LETTERS + widest - width..LETTERS + widest,
                letter => letter..letter + 1,
            };
            labels.iter().flat_map(each).collect()
        };
        let inputs = parsed.inputs().iter().zip(widths).map(|(labels, width)| spelt(labels, width));
        let (inputs, output): (Vec<_>, _) = (inputs.collect(), spelt(parsed.output(), widest));

        let (mut lens, mut owners) = (vec![1; LETTERS + widest], vec![0; LETTERS + widest]);
        for (operand, (labels, shape)) in inputs.iter().zip(shapes).enumerate() {
            for (axis, (&label, &len)) in labels.iter().zip(*shape).enumerate() {
                let first = labels.iter().position(|&own| own == label).unwrap_or(axis);
                assert!(
                    shape[first] == len,
                    "einsum: in {text:?}, {} repeats in operand {operand} with the sizes {} and {len}",
                    name(label, widest),
                    shape[first],
                );
                if lens[label] == 1 {
                    (lens[label], owners[label]) = (len, operand);
                }
                assert!(
                    len == lens[label] || len == 1,
                    "einsum: in {text:?}, {} has the size {} in operand {} and {len} in operand {operand}",
                    name(label, widest),
                    lens[label],
                    owners[label],
                );
            }
        }
        Self { inputs, output, lens }
    }

    /// Checks the rank that the caller `asked` for.
    #[track_caller]
    pub(super) fn check_rank(&self, asked: usize) {
        let shape: Vec<usize> = self.output.iter().map(|&label| self.lens[label]).collect();
        check::rank("einsum", if shape.is_empty() { &[1] } else { &shape }, asked);
    }
}

fn name(label: usize, widest: usize) -> String {
    match ('A'..='Z').chain('a'..='z').nth(label) {
        Some(letter) => format!("label '{letter}'"),
        None => format!("axis -{} of '...'", LETTERS + widest - label),
    }
}
