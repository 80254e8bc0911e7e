//! Reading k-space and trajectories, in the layouts of SigPy's `.npy` files and of BART's `.cfl` files.

use std::f64::consts::TAU;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use burn::tensor::{DType, Device, Tensor, TensorData};
use burn_argand::{Complex, ComplexData, ComplexTensor, io};

use super::sense::Trajectory;

/// BART keeps the coils along this axis.
const BART_COILS: usize = 3;

/// The most pixels along a side. More are likely to be a trajectory in other units.
const MAX_SIDE: usize = 4096;

fn is_numpy(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy"))
}

/// The files that `path` may stand for.
pub fn parts(path: &Path) -> [PathBuf; 3] {
    [path.into(), path.with_extension("cfl"), path.with_extension("hdr")]
}

fn read(path: &Path) -> Result<(Vec<Complex<f64>>, Vec<usize>)> {
    let data = if is_numpy(path) { io::read_npy(path)? } else { io::read_cfl(path)? };
    let values = data.to_vec::<f64>();
    ensure!(
        values.iter().all(|z| z.is_finite()),
        "{} has a value that is not finite",
        path.display()
    );
    ensure!(values.iter().any(|z| z.norm() > 0.0), "{} has no value but zero", path.display());
    Ok((values, data.shape().to_vec()))
}

/// The samples as `[coils, samples]`, and the lengths of their axes that are longer than one.
fn read_coils(
    path: &Path,
    options: (&Device, DType),
    has_no_coil_axis: impl Fn(&[usize]) -> bool,
) -> Result<(ComplexTensor<2>, Vec<usize>)> {
    let (values, mut shape) = read(path)?;
    let (name, count) = (path.display(), values.len());
    let coils = match is_numpy(path) {
        true if has_no_coil_axis(&shape) => 1,
        true => shape.remove(0),
        false if shape.len() <= BART_COILS => 1,
        false if shape.len() == BART_COILS + 1 => shape.remove(BART_COILS),
        false => bail!(
            "{name} has the shape {shape:?}; take one frame, so that the coils are its last axis"
        ),
    };
    shape.retain(|&len| len > 1);
    let tensor =
        |shape: [usize; 2]| ComplexTensor::from_data(ComplexData::new(values, shape), options);
    let samples = if is_numpy(path) {
        tensor([coils, count / coils])
    } else {
        tensor([count / coils, coils]).transpose()
    };
    Ok((samples, shape))
}

/// As `[coils, rows, columns]`.
pub fn read_grid(path: &Path, options: (&Device, DType)) -> Result<ComplexTensor<3>> {
    let (samples, shape) = read_coils(path, options, |shape| shape.len() == 2)?;
    let (&[rows, columns], [coils, _]) = (&shape[..], samples.dims()) else {
        bail!("each coil of {} has the shape {shape:?}, but a slice has two axes", path.display());
    };
    Ok(samples.reshape([coils, rows, columns]))
}

/// As `[coils, samples]`. `shape` is that of the trajectory's samples.
pub fn read_samples(
    path: &Path,
    shape: &[usize],
    options: (&Device, DType),
) -> Result<ComplexTensor<2>> {
    let (samples, own) = read_coils(path, options, |own| own == shape)?;
    ensure!(
        own == shape,
        "each coil of {} has the shape {own:?}, but the trajectory has {shape:?}",
        path.display()
    );
    Ok(samples)
}

/// For an image whose sides have this `size`, or else as many pixels as the trajectory resolves. Also gives the
/// lengths of its samples' axes that are longer than one.
pub fn read_trajectory(
    path: &Path,
    size: Option<usize>,
    options: (&Device, DType),
) -> Result<(Trajectory, Vec<usize>)> {
    let ((values, mut shape), name) = (read(path)?, path.display());
    ensure!(
        values.iter().all(|z| z.im == 0.0),
        "{name} is complex, but a trajectory has real coordinates"
    );
    let (axis, place) = if is_numpy(path) { (shape.len() - 1, "last") } else { (0, "first") };
    let rank = shape.remove(axis);
    ensure!(matches!(rank, 2 | 3), "the {place} axis of {name} has {rank} coordinates, not two");
    shape.retain(|&len| len > 1);
    let count = values.len() / rank;
    let (step, stride) = if is_numpy(path) { (1, rank) } else { (count, 1) };
    let row =
        |axis: usize| (0..count).map(|at| values[axis * step + at * stride].re).collect::<Vec<_>>();
    let rows: Vec<_> = (0..rank).map(row).filter(|row| row.iter().any(|&x| x != 0.0)).collect();
    ensure!(rows.len() == 2, "{name} spans {} dimensions, but a slice has two", rows.len());

    // Rounding must not add a pixel to a trajectory that just reaches the edge.
    let resolved = |row: &Vec<f64>| {
        2 * (row.iter().fold(0.0, |most: f64, x| most.max(x.abs())) - 1e-3).ceil() as u32 as usize
    };
    let resolved = [&rows[0], &rows[1]].map(resolved);
    ensure!(
        resolved.iter().all(|side| (16..=MAX_SIDE).contains(side)),
        "{name} resolves {resolved:?} pixels, not 16 to {MAX_SIDE}; give it in cells, from -n / 2 to n / 2 for n pixels"
    );
    let size = size.map_or(resolved, |side| [side; 2]);
    ensure!(
        size[0] >= resolved[0] && size[1] >= resolved[1] && size[0] <= MAX_SIDE,
        "--size must be from {} to {MAX_SIDE} for {name}",
        resolved[0].max(resolved[1])
    );
    let angles: Vec<f64> = rows
        .iter()
        .zip(size)
        .flat_map(|(row, side)| row.iter().map(move |x| x * TAU / side as f64))
        .collect();
    Ok((
        Trajectory {
            points: Tensor::from_data(TensorData::new(angles, [2, count]), options),
            size,
        },
        shape,
    ))
}
