//! Bad input: each message names the op and the values.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use burn::tensor::ops::{GridSampleOptions, PadMode};
use burn::tensor::{DType, IndexingUpdateOp, s};
use burn_argand::{
    ComplexData, ComplexTensor, Error, GatherOptions, Order, PreparedIndex, ScanOptions,
    ScatterOptions, Strategy, Update,
};

use crate::devices::Runtime;
use crate::site::{Site, Values, c};
use crate::{Tests, add};

thread_local! {
    static IS_EXPECTED: Cell<bool> = const { Cell::new(false) };
}

pub fn quieten_expected_panics() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        #[cfg(feature = "remote")]
        if crate::remote::note_refusal(info) {
            return;
        }
        if !IS_EXPECTED.get() {
            print(info);
        }
    }));
}

pub fn add(tests: &mut Tests) {
    if tests.site.dtype == DType::F32 {
        add!(tests, shapes, axes, mixed_operands, indices_out_of_range, updates_and_strategies);
        add!(tests, selections_and_statistics, pieces, limits, tuples_and_prepared_indices);
        if tests.site.table.name().contains("WGSL") && !crate::is_remote() {
            tests.add_alone(
                "misuse::a_failed_compilation_is_reported",
                a_failed_compilation_is_reported,
            );
        }
    }
}

/// The one test of a precision that the device lacks.
pub fn add_refusal(tests: &mut Tests) {
    add!(tests, the_precision_is_refused);
}

#[track_caller]
pub fn assert_panics<T>(misuse: impl FnOnce() -> T, words: &[&str]) {
    IS_EXPECTED.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(misuse));
    IS_EXPECTED.set(false);
    let payload = result.err().expect("it should panic");
    let message = payload.downcast_ref::<String>().expect("the message holds values");
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks one of {words:?}");
}

fn ones(site: &Site, shape: [usize; 2]) -> ComplexTensor<2> {
    ComplexTensor::ones(shape, site.options())
}

fn the_precision_is_refused(site: &Site) {
    let word = match (site.runtime, site.dtype) {
        (Runtime::Wgpu, dtype) if dtype != DType::F32 => "wgpu",
        (Runtime::Cpu, DType::BF16) => "libgcc 13",
        _ => panic!("it should be supported"),
    };
    let error = ComplexTensor::<1>::try_from_data([c(1.0, 0.0)], site.options()).unwrap_err();
    assert!(matches!(error, Error::UnsupportedPrecision { .. }));
    let single = ComplexTensor::<1>::zeros([1], (&site.device, DType::F32));
    assert_panics(|| single.cast(site.dtype), &["cast", site.dtype.name(), word, "use f32"]);
}

fn shapes(site: &Site) {
    let (z, other) = (|| ones(site, [2, 3]), || ones(site, [2, 4]));
    assert_panics(|| z() * other(), &["mul", "[2, 3]", "[2, 4]"]);
    assert_panics(|| z().real() - other(), &["sub", "[2, 3]", "[2, 4]"]);
    assert_panics(|| z().min_pair(other(), Order::Magnitude), &["min_pair", "[2, 3]", "[2, 4]"]);
    assert_panics(
        || ComplexTensor::from_polar(z().abs(), other().abs()),
        &["from_polar", "[2, 4]"],
    );
    assert_panics(|| ComplexTensor::from_interleaved(z().abs()), &["from_interleaved", "[2, 3]"]);
    assert_panics(|| z().powc(other()), &["powc", "[2, 3]", "[2, 4]"]);
    assert_panics(|| z().powi(site.ints(&[0; 2], [1, 2])), &["powi", "[2, 3]", "[1, 2]"]);
    assert_panics(|| z().mask_fill(other().is_nan(), 0), &["mask_fill", "[2, 3]", "[2, 4]"]);
    assert_panics(|| z().all_close(other(), None, None), &["all_close", "[2, 3]", "[2, 4]"]);
    assert_panics(|| z().reshape([4, -1]), &["reshape", "[2, 3]", "[4, -1]"]);
    assert_panics(|| z().into_scalar::<f32>(), &["into_scalar", "[2, 3]"]);
    assert_panics(|| ComplexTensor::<2>::zeros([3], site.options()), &["zeros", "[3]", "rank 2"]);
    assert_panics(|| ComplexData::new(vec![c(0.0, 0.0); 5], [2, 3]), &["5 values", "[2, 3]"]);
    assert_panics(|| z().gather(1, site.ints(&[0; 3], [3, 1])), &["gather", "[2, 3]", "[3, 1]"]);
    let indices = site.ints(&[0; 2], [2]);
    assert_panics(
        || z().select_assign(1, indices, other(), Update::Add),
        &["select_assign", "[2, 4]", "[2, 2]"],
    );
}

fn axes(site: &Site) {
    let z = || ones(site, [2, 3]);
    assert_panics(|| z().select(2, site.ints(&[0], [1])), &["select", "axis 2", "rank 2"]);
    assert_panics(|| z().unsqueeze_dim::<3>(-4), &["unsqueeze_dim", "axis -4", "rank 3"]);
    assert_panics(|| z().permute([1, -1]), &["permute", "axis 1 twice"]);
    assert_panics(|| z().sum_dims(&[0, 0]), &["sum_dims", "axis 0 twice"]);
    assert_panics(|| z().cumprod(2), &["cumprod", "axis 2", "rank 2"]);
    assert_panics(|| z().squeeze_dim::<1>(0), &["squeeze_dim", "axis 0 of [2, 3]"]);
    assert_panics(|| z().flatten::<2>(0, 1), &["flatten", "[6]", "not 2"]);
    assert_panics(|| z().sum().adjoint(), &["adjoint", "[1]", "two axes"]);
    assert_panics(|| ones(site, [2, 0]).argmax(1, Order::Magnitude), &["argmax", "[2, 0]"]);
}

fn pieces(site: &Site) {
    let (z, other) = (|| ones(site, [2, 3]), || ones(site, [2, 4]));
    assert_panics(|| z().expand([2, 4]), &["expand", "[2, 3]", "[2, 4]"]);
    assert_panics(|| z().narrow(1, 2, 2), &["narrow", "from 2", "[2, 3]"]);
    assert_panics(|| z().slice_assign(s![.., 1..], z()), &["slice_assign", "[2, 3]", "[2, 2]"]);
    assert_panics(|| ComplexTensor::cat(vec![z(), other()], 0), &["cat", "[2, 3]", "[2, 4]"]);
    assert_panics(|| ComplexTensor::stack::<3>(vec![z(), other()], 2), &["stack", "2, 3", "2, 4"]);
    assert_panics(|| z().split_with_sizes(vec![1, 1], 1), &["split", "[1, 1]", "[2, 3]"]);
    assert_panics(|| z().pad([(3, 0)], PadMode::Reflect), &["pad", "[2, 3]", "too short"]);
    assert_panics(|| z().reshape([6]).vdot(other().reshape([8])), &["vdot", "6 and 8"]);
    assert_panics(|| z().linear_scan(other(), 1), &["linear_scan", "[2, 3]", "[2, 4]"]);
    let from_z = || z().linear_scan_with(z(), 1, ScanOptions::new().initial(z()));
    assert_panics(from_z, &["linear_scan", "initial state [2, 3]"]);
    let real = || ComplexTensor::<1>::view_as_complex(z().real());
    assert_panics(real, &["view_as_complex", "[2, 3]"]);
}

fn selections_and_statistics(site: &Site) {
    let (z, other, order) = (|| ones(site, [2, 3]), || ones(site, [2, 1]), Order::Magnitude);
    assert_panics(
        || core::iter::empty::<ComplexTensor<2>>().sum::<ComplexTensor<2>>(),
        &["sum", "no tensors"],
    );
    assert_panics(|| [z()][..0].iter().product::<ComplexTensor<2>>(), &["product", "no tensors"]);
    assert_panics(|| z().vdot_all(other()), &["vdot_all", "3 and 1", "axis 1"]);
    assert_panics(|| z().topk(4, 1, order), &["topk", "[2, 3]", "fewer than 4"]);
    assert_panics(|| ones(site, [2, 0]).median(1, order), &["median", "[2, 0]"]);
    assert_panics(|| other().expand([2, 1 << 30]).sort(1, order), &["sort", "2147483647 elements"]);
    assert_panics(|| z().select_dim::<1>(1, -4), &["select_dim", "-4", "[2, 3]"]);
    assert_panics(|| z().take::<2, 3>(0, site.ints(&[2], [1, 1])), &["take", "index 2"]);
    assert_panics(|| z().mask_select(other().is_nan()), &["mask_select", "[2, 1]", "[2, 3]"]);
    assert_panics(|| z().diag_embed::<2>(), &["diag_embed", "[2, 3, 3]"]);
    assert_panics(|| z().unsqueeze::<3>().cov(0, 1), &["cov", "last two axes"]);
    assert_panics(|| z().cross(z(), 0), &["cross", "length of 3"]);
    let sampled =
        || z().unsqueeze().grid_sample_2d(z().real().unsqueeze(), GridSampleOptions::default());
    assert_panics(sampled, &["grid_sample_2d", "[1, 1, 2, 3]", "last axis of 2"]);
    assert_panics(|| z().resample(1, 0), &["resample", "length 0"]);
}

/// WGSL has no 8-bit integers, and its compiler panics on them, on the device's thread.
fn a_failed_compilation_is_reported(site: &Site) {
    use argand_backends::{MapSpec, TruncateSpec, dispatch};
    use argand_ops::expr::{Kind, Program};
    use burn::tensor::{Int, Tensor};

    // The second try must not find the kernel remembered as compiled.
    for _ in 0..2 {
        let read = || {
            let input = site.real(&[1.0; 4], [4]).into_dispatch();
            let map = MapSpec::new(Program::copy(Kind::Real), vec![4], DType::F32);
            let output = dispatch(TruncateSpec { map, dtype: DType::I8 }, [input]);
            Tensor::<1, Int>::from_dispatch(output).into_data().iter::<i8>().collect::<Vec<_>>()
        };
        let found = panic::catch_unwind(AssertUnwindSafe(read));
        assert!(found.is_err(), "it gave {found:?}");
    }
    assert_eq!((ones(site, [1, 1]) * 2).values(), [c(2.0, 0.0)]);
}

fn limits(site: &Site) {
    let z = || ones(site, [1, 1]);
    assert_panics(|| z().unsqueeze::<9>(), &["unsqueeze", "8 axes, not 9"]);
    assert_panics(|| z().unsqueeze::<8>().view_as_real::<9>(), &["view_as_real", "8 axes, not 9"]);
    assert_panics(|| z().expand([1 << 21, 1 << 20]), &["expand", "1099511627776 elements"]);
    let limit = site.table.max_bytes();
    if limit < 1 << 42 {
        let (len, words) = (limit / 8 + 1, format!("at most {limit} bytes"));
        assert_panics(|| ones(site, [1, len]), &["ones", &words]);
        assert_panics(|| z().expand([1, len]).exp().eval(), &["eval", &words]);
        assert_panics(|| z().expand([1, len]).cumsum(1), &["cumsum", &words]);
        assert_panics(|| z().repeat_dim(0, len), &["repeat_dim", &words]);
    }
}

fn tuples_and_prepared_indices(site: &Site) {
    let z = || ones(site, [2, 3]);
    // The row that it names would be in range, were the axes merged first.
    let tuple = || site.ints(&[0, 3], [1, 2]);
    assert_eq!(
        z().try_gather_nd::<2, 1>(tuple()).unwrap_err().to_string(),
        "gather_nd: index 3 is out of range for axis 1, whose length is 3"
    );
    let unchecked = z().gather_nd_with::<2, 1>(tuple(), GatherOptions::new().unchecked());
    assert_eq!(unchecked.values(), [c(0.0, 0.0)]);
    assert_panics(|| z().scatter_nd(tuple(), z(), Update::Add), &["scatter_nd", "[2, 3]", "[1]"]);

    let indices = site.ints(&[0, 2], [2]);
    let error = PreparedIndex::try_new(indices.clone(), 2);
    assert!(matches!(error, Err(Error::IndexOutOfRange { index: 2, bound: 2, .. })));
    let prepared = PreparedIndex::new(indices, 3);
    assert_panics(|| z().select(0, &prepared), &["select", "length of 3", "[2, 3]"]);
}

fn mixed_operands(site: &Site) {
    let z = || ones(site, [1, 1]);
    assert_panics(|| z().cast(DType::I32), &["cast", "i32"]);
    assert_panics(|| z().is_close(z(), Some(-0.5), None), &["is_close", "rtol is -0.5"]);
    for dtype in [DType::F16, DType::F64] {
        if site.table.supports(dtype.into()) {
            assert_panics(|| z() + z().cast(dtype), &["add", "f32", dtype.name()]);
            let scatter = || z().scatter(0, site.ints(&[0], [1, 1]), z().cast(dtype), Update::Add);
            assert_panics(scatter, &["scatter", "f32", dtype.name()]);
        }
    }
    if let Some(device) = Runtime::Flex.open().ok().filter(|host| *host != site.device) {
        let host = Site { device, ..site.clone() };
        let own = format!("{:?}", site.device);
        assert_panics(|| z() / ones(&host, [1, 1]), &["div", &own, "Flex"]);
        assert_panics(
            || z().mask_fill(ones(&host, [1, 1]).is_nan(), 0),
            &["mask_fill", &own, "Flex"],
        );
        assert_panics(|| z().select(0, host.ints(&[0], [1])), &["select", &own, "Flex"]);
    }
}

fn indices_out_of_range(site: &Site) {
    let z = ones(site, [2, 3]);
    for bad in [3, -1] {
        let mut indices = vec![2; 1001];
        indices[1000] = bad;
        let indices = site.ints(&indices, [1001]);
        let error =
            z.clone().try_select_assign(1, indices.clone(), ones(site, [2, 1001]), Update::Mul);
        assert_eq!(
            error.unwrap_err().to_string(),
            format!("select_assign: index {bad} is out of range for axis 1, whose length is 3")
        );
        assert_panics(
            || z.clone().select(1, indices),
            &["select", &format!("index {bad} "), "is 3"],
        );
    }
    let from_nothing = ones(site, [0, 1]).try_gather(0, site.ints(&[0], [1, 1]));
    assert!(matches!(from_nothing, Err(Error::IndexOutOfRange { index: 0, bound: 0, .. })));
    assert_eq!(z.values(), [c(1.0, 0.0); 6]);
}

fn updates_and_strategies(site: &Site) {
    assert_eq!(Update::try_from(IndexingUpdateOp::Mul), Ok(Update::Mul));
    assert_eq!(Update::try_from(IndexingUpdateOp::Max), Err(Error::OrderNeeded));

    let options = ScatterOptions::new().strategy(Strategy::AtomicParts);
    let z = || ones(site, [1, 1]);
    let forced = || z().scatter_with(0, site.ints(&[0], [1, 1]), z(), Update::Mul, options);
    assert_panics(forced, &["scatter", "atomic parts", "f32", site.table.name(), "unset"]);
    let both = options.deterministic();
    let forced = || z().scatter_with(0, site.ints(&[0], [1, 1]), z(), Update::Add, both);
    assert_panics(forced, &["scatter", "atomic parts", "not deterministic"]);
}
