//! Time and memory grow no faster than the job needs.

use burn::tensor::DType;
use burn_argand::{ComplexTensor, Order};
use cubecl::launched::LaunchedKernels;
use num_complex::Complex64;

use crate::devices::Runtime;
use crate::site::{Site, Values, assert_equal, assert_near, c};
use crate::{Tests, add};

type Z = ComplexTensor<2>;

pub fn add(tests: &mut Tests) {
    if tests.site.dtype != DType::F32 {
        return;
    }
    add!(tests, long_broadcasts_and_their_gradients, long_broadcasts_in_every_fold);
    add!(tests, the_gradient_of_split_is_joined_once, pieces_may_be_untracked_or_unused);
    if tests.site.runtime != Runtime::Flex {
        tests.add_alone("memory::many_pieces_share_their_kernels", many_pieces_share_their_kernels);
        tests.add_alone("memory::terms_share_their_gradient", terms_share_their_gradient);
    }
    #[cfg(target_os = "linux")]
    {
        tests.add_alone("memory::a_long_broadcast_is_not_stored", a_long_broadcast_is_not_stored);
        if tests.site.runtime == Runtime::Flex {
            tests.add_alone("memory::joined_slices_take_turns", joined_slices_take_turns);
            tests.add_alone("memory::flex_names_its_limit", flex_names_its_limit);
        }
    }
}

/// More elements than one slab of a staged reduction.
const SHAPE: [usize; 2] = [1100, 1000];

/// A column and a row that take two and three values in turn, so that the host has few sums to make.
fn operands(site: &Site, [rows, columns]: [usize; 2]) -> (Vec<Complex64>, Vec<Complex64>, Z, Z) {
    let cycled = |seed, period, len| {
        site.uniform(seed, period, 0.5).into_iter().cycle().take(len).collect::<Vec<_>>()
    };
    let (x, y) = (cycled(1, 2, rows), cycled(2, 3, columns));
    let (column, row) = (site.complex(&x, [rows, 1]), site.complex(&y, [1, columns]));
    (x, y, column, row)
}

fn long_broadcasts_and_their_gradients(site: &Site) {
    let (x, y, column, row) = operands(site, SHAPE);
    let leaf = column.autodiff().require_grad();
    let sums = (0..5).fold(leaf.clone() * row, |z, _| z.sin()).sum_dim(1);
    let gradient = leaf.grad(&sums.clone().real().backward()).unwrap();

    let step = |(z, slope): (Complex64, Complex64), _| (z.sin(), slope * z.cos());
    let line = |x| y.iter().map(|&y| (0..5).fold((x * y, y), step)).collect::<Vec<_>>();
    let lines = [line(x[0]), line(x[1])];
    let expected = |part: fn(&(Complex64, Complex64)) -> Complex64| {
        lines.each_ref().map(|line| line.iter().map(part).sum()).repeat(SHAPE[0] / 2)
    };
    assert_near(&sums.values(), &expected(|both| both.0), 1e-6, "the sums");
    assert_near(&gradient.values(), &expected(|both| both.1.conj()), 1e-6, "the gradient");
}

/// `column + row`, in more nodes than one kernel takes.
fn lengthened(column: &Z, row: &Z) -> Z {
    (0..34).fold(column.clone() + row.clone(), |z, _| -z)
}

fn long_broadcasts_in_every_fold(site: &Site) {
    let [rows, columns] = SHAPE;
    let mut x = vec![c(1.0, 0.0); rows];
    x[rows - 3] = c(1.0 + rows as f64, 0.0);
    let (column, row) = (site.complex(&x, [rows, 1]), Z::zeros([1, columns], site.options()));
    let z = || lengthened(&column, &row);
    let each = |value: f64| vec![c(value, 0.0); columns];
    site.assert_close(&z().mean().values(), &[c(2.0, 0.0)], 4.0);
    site.assert_close(&z().var(0).values(), &each(rows as f64), 8.0);
    assert_equal(&z().prod_dim(0).values(), &each(1.0 + rows as f64));
    assert_equal(&z().max(Order::Magnitude).values(), &x[rows - 3..][..1]);
    assert_equal(&z().argmax(0, Order::Magnitude).float().values(), &each(rows as f64 - 3.0));
    assert_equal(&z().narrow(1, 0, 1).values(), &x);
}

/// The most that the device has held so far.
#[cfg(target_os = "linux")]
fn peak(site: &Site) -> usize {
    match site.device.memory_pool_usage() {
        Some(usage) if site.has_gpu() => usage.bytes_reserved as usize,
        _ => crate::alone::process_bytes("VmHWM"),
    }
}

#[cfg(target_os = "linux")]
fn a_long_broadcast_is_not_stored(site: &Site) {
    let peak_after = |rows: usize| {
        let (column, row) =
            (Z::ones([rows, 1], site.options()), Z::ones([1, 1024], site.options()));
        assert_equal(&lengthened(&column, &row).sum().values(), &[c(2048.0 * rows as f64, 0.0)]);
        peak(site)
    };
    // A GPU's pool grows by large pages. The first sum compiles the kernels.
    let rows = if site.has_gpu() { 1 << 18 } else { 1 << 14 };
    let (before, after) = (peak_after(2048), peak_after(rows));
    assert!(after - before < rows * 1024 * 8 / 2, "from {before} to {after} bytes");
}

/// The gradient of each slice is as large as the whole, so they must not all exist at once.
#[cfg(target_os = "linux")]
fn joined_slices_take_turns(site: &Site) {
    let [rows, columns] = [64, 4096];
    let leaf = Z::ones([rows, columns], site.options()).autodiff().require_grad();
    let loss = Z::cat((0..rows).map(|row| leaf.clone().narrow(0, row, 1)).collect(), 0).real();
    let (before, grads) = (peak(site), loss.backward());
    let grown = peak(site) - before;
    assert!(grown < rows / 2 * rows * columns * 8, "the gradients take {grown} bytes");
    assert_equal(&leaf.grad(&grads).unwrap().values(), &vec![c(1.0, 0.0); rows * columns]);
}

/// With a gradient of the whole for each piece, this would write and add 16 GiB.
fn the_gradient_of_split_is_joined_once(site: &Site) {
    let [rows, columns] = [2048, 512];
    let leaf = Z::ones([rows, columns], site.options()).autodiff().require_grad();
    let mut pieces = leaf.clone().split(1, 0);
    pieces.reverse();
    pieces.pop();
    let weights: Vec<_> = (1..rows).rev().map(|row| c(row as f64, 0.0)).collect();
    let loss = (Z::cat(pieces, 0) * site.complex(&weights, [rows - 1, 1])).real();
    let expected: Vec<_> = (0..rows * columns).map(|at| c((at / columns) as f64, 0.0)).collect();
    assert_equal(&leaf.grad(&loss.backward()).unwrap().values(), &expected);
}

/// Each count has another tree of steps above the pieces, and one piece of the split has no gradient.
fn pieces_may_be_untracked_or_unused(site: &Site) {
    for count in [1, 2, 4, 5, 8, 21] {
        let leaf = Z::ones([count + 1, 1], site.options()).autodiff().require_grad();
        let constant = Z::ones([1, 1], site.options()).autodiff();
        let pieces = leaf.clone().split(1, 0).into_iter().skip(1);
        let joined = Z::cat(pieces.flat_map(|piece| [constant.clone(), piece]).collect(), 0);
        let weights: Vec<_> = (1..=2 * count).map(|row| c(row as f64, 0.0)).collect();
        let loss = (joined * site.complex(&weights, [2 * count, 1])).real();
        let expected: Vec<_> = (0..=count).map(|row| c(2.0 * row as f64, 0.0)).collect();
        assert_equal(&leaf.grad(&loss.backward()).unwrap().values(), &expected);
    }
}

/// The split kernel of a long convolution is such a sum.
fn terms_share_their_gradient(site: &Site) {
    let in_use = || {
        site.device.sync().unwrap();
        site.device.memory_pool_usage().unwrap().bytes_in_use
    };
    let leaves = [(); 8].map(|()| Z::ones([256, 256], site.options()).autodiff().require_grad());
    let sum = leaves.iter().cloned().reduce(|sum, leaf| sum + leaf).unwrap().into_interleaved();
    let (before, grads) = (in_use(), sum.backward());
    let grown = in_use().saturating_sub(before);
    assert!(grown < 4 * 256 * 256 * 8, "the gradients take {grown} bytes");
    assert_equal(&leaves[0].grad(&grads).unwrap().values(), &vec![c(1.0, 1.0); 1 << 16]);
}

fn many_pieces_share_their_kernels(site: &Site) {
    let values = site.uniform(0, 512 * 3, 1.0);
    let rows: Vec<_> = values.chunks(3).map(|row| site.complex(row, [1, 3])).collect();
    let kernels = LaunchedKernels::new();
    assert_equal(&Z::cat(rows, 0).values(), &values);
    let count = kernels.finish().len();
    assert!((1..=4).contains(&count), "{count} kernels");
}

#[cfg(target_os = "linux")]
fn flex_names_its_limit(site: &Site) {
    use crate::misuse::assert_panics;

    let words = format!("at most {} bytes", site.table.max_bytes());
    let square = || Z::ones([1000, 1000], site.options());
    assert_panics(|| Z::zeros([1 << 20, 1 << 19], site.options()), &["zeros", &words]);
    assert_panics(|| square().kron(square()), &["kron", &words]);
    // This one is within the limit, but the memory is taken.
    let zeros = || Z::zeros([1 << 13, 1 << 13], site.options());
    crate::alone::with_room(1 << 28, || {
        assert_panics(zeros, &["out of memory", "536870912", "limit"])
    });
}
