//! A head made of ellipses, and a simulated scan of it.

use std::f64::consts::{PI, TAU};

use anyhow::Result;
use burn::tensor::{DType, Device, Tensor, TensorData};
use burn_argand::{Complex, ComplexData, ComplexTensor, Nufft, NufftOptions, RealTensorExt};

use super::sense::Trajectory;

/// The centre, the half axes and the tilt of each ellipse, and what it adds. The image spans -1 to 1.
const ELLIPSES: [([f64; 2], [f64; 2], f64, f64); 9] = [
    ([0.0, 0.0], [0.88, 0.7], 0.0, 1.0),
    ([0.0, 0.0], [0.81, 0.64], 0.0, -0.6),
    ([-0.05, -0.17], [0.32, 0.09], 0.25, -0.3),
    ([-0.05, 0.17], [0.32, 0.09], -0.25, -0.3),
    ([0.5, 0.0], [0.14, 0.26], 0.0, 0.2),
    ([0.15, 0.44], [0.08, 0.08], 0.0, 0.35),
    ([-0.58, -0.14], [0.05, 0.05], 0.0, 0.3),
    ([-0.58, 0.0], [0.03, 0.03], 0.0, 0.3),
    ([-0.58, 0.1], [0.015, 0.015], 0.0, 0.3),
];

/// So many spokes through the middle, for an image with this `side`.
pub fn spokes(count: usize, side: usize, options: (&Device, DType)) -> Trajectory {
    let len = 2 * side;
    let coordinate = |at: usize| {
        let (axis, spoke, sample) = (at / (count * len), at / len % count, at % len);
        let (sin, cos) = (PI * spoke as f64 / count as f64).sin_cos();
        [cos, sin][axis] * PI * (sample as f64 / side as f64 - 1.0)
    };
    let angles: Vec<f64> = (0..2 * count * len).map(coordinate).collect();
    Trajectory {
        points: Tensor::from_data(TensorData::new(angles, [2, count * len]), options),
        size: [side; 2],
    }
}

/// The phantom, and what a ring of `coils` around it samples along the `trajectory`.
pub fn scan(trajectory: &Trajectory, coils: usize) -> Result<(Tensor<2>, ComplexTensor<2>)> {
    let (points, [rows, columns]) = (trajectory.points.clone(), trajectory.size);
    let options = (&points.device(), points.dtype());
    let across = |at: usize, len: usize| 2.0 * at as f64 / len as f64 - 1.0;
    let pixels = || {
        (0..rows * columns)
            .map(move |at| Complex::new(across(at / columns, rows), across(at % columns, columns)))
    };
    let density = |pixel: Complex<f64>| -> f64 {
        let share = |&([y, x], [height, width], tilt, value): &([f64; 2], [f64; 2], f64, f64)| {
            let offset = (pixel - Complex::new(y, x)) * Complex::cis(tilt);
            // The edge is blurred over about a pixel.
            let depth = (1.0 - (offset.re / height).hypot(offset.im / width)) * height.min(width);
            value * (0.5 + depth * rows as f64 / 3.0).clamp(0.0, 1.0)
        };
        ELLIPSES.iter().map(share).sum()
    };
    let image = Tensor::from_data(
        TensorData::new(pixels().map(density).collect(), [rows, columns]),
        options,
    );

    // Each coil has the field of a wire that runs through the slice.
    let field = |coil: usize| {
        pixels().map(move |pixel| {
            (pixel - Complex::from_polar(1.6, TAU * coil as f64 / coils as f64)).inv()
        })
    };
    let fields = ComplexData::new((0..coils).flat_map(field).collect(), [coils, rows, columns]);
    let fields = ComplexTensor::<3>::from_data(fields, options);
    let maps = fields.clone() / fields.l2_norm(0);
    let plan = Nufft::try_new(points.clone(), trajectory.size, NufftOptions::new())?;
    Ok((image.clone(), plan.forward(maps * image.unsqueeze::<3>())))
}

/// The norm of the difference over that of the `truth`.
pub fn error(found: &Tensor<2>, truth: &Tensor<2>) -> f64 {
    let norm = |image: Tensor<2>| image.complex().l2_norm_all().into_scalar::<f64>();
    norm(found.clone() - truth.clone()) / norm(truth.clone())
}
