//! Ops that `ComplexTensor` would never send. The server must refuse each, and go on serving.

use argand_backends::{
    ArgsortSpec, AssignSpec, CatSpec, CholeskySpec, ConvOperand, ConvSpec, EigSpec, ExpmSpec,
    Factor, FftSpec, GatherSpec, GriddingSpec, IndexCheck, MapSpec, MatmulMethod, MatmulSpec,
    NufftSpec, OverlapAddSpec, ReduceSpec, ReshapeSpec, RollSpec, ScanSpec, ScatterChoice,
    ScatterSpec, SortPointsSpec, SplitSpec, SubstituteSpec, System, Tensors, dispatch,
};
use argand_ops::expr::Kind::Complex;
use argand_ops::expr::{Op, Program};
use argand_ops::plan::fft::{Form, Side, Transform};
use argand_ops::plan::nufft::Gridding;
use argand_ops::plan::{Scan, Sort};
use argand_ops::scalar::nufft::Width;
use argand_ops::{Fold, Order, Window};
use burn::remote::CustomOpClient;
use burn::tensor::{DType, Device, Int, Tensor};
use burn_argand::Update;
use burn_core::backend::{
    BackendTensor, Dispatch, DispatchAutodiffContext, DispatchDevice, DispatchTensor,
    DispatchTensorKind,
};
use burn_ir::{CustomOpIr, ScalarIr, TensorIr};

use super::{REFUSALS, Server};
use crate::site::{Site, Values, assert_equal, c};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    add!(tests, expressions, arguments, non_uniform_ffts, encodings);
}

/// Words of the refusal, and what sends the op.
type Case = (&'static str, fn(&Device) -> DispatchTensor);

fn assert_refused(site: &Site, cases: &[Case]) {
    let server = Server::of(&site.device);
    let bystander = server.site(site).vector(&[c(1.0, 2.0)]);
    for (words, send) in cases {
        let read = Tensor::<2>::from_dispatch(send(&server.connect())).try_into_data();
        assert!(read.is_err(), "it ran, where {words:?} was due");
        let refusals = REFUSALS.lock().unwrap().clone();
        assert!(
            refusals.iter().any(|one| one.contains(words)),
            "none of {refusals:#?} has {words:?}"
        );
    }
    assert_equal(&bystander.square().values(), &[c(-3.0, 4.0)]);
}

/// The storage of a 2x2 complex matrix.
fn matrix(device: &Device) -> DispatchTensor {
    Tensor::<2>::ones([2, 4], device).into_dispatch()
}

fn one(device: &Device) -> Tensors<Dispatch> {
    Tensors::floats([matrix(device)])
}

fn copy() -> MapSpec {
    MapSpec::copy(vec![2, 2], DType::F32)
}

fn map(device: &Device, spec: MapSpec) -> DispatchTensor {
    one(device).run(spec).into_single()
}

/// Maps by a program whose node 0 is its input, and whose output `last` adds.
fn compute(device: &Device, last: fn(&mut Program) -> usize) -> DispatchTensor {
    map(device, copy().edited(|program, _| vec![(last(program), Complex)]))
}

fn expressions(site: &Site) {
    assert_refused(
        site,
        &[
            ("Apply(Add, [0, 5]), is malformed", |on| compute(on, |p| p.apply(Op::Add, &[0, 5]))),
            ("Apply(Neg, [1]), is malformed", |on| compute(on, |p| p.apply(Op::Neg, &[1]))),
            ("Apply(Mul, [0]), is malformed", |on| compute(on, |p| p.apply(Op::Mul, &[0]))),
            ("Powi(99), [0]), is malformed", |on| compute(on, |p| p.apply(Op::Powi(99), &[0]))),
            ("Scalar(3), is malformed", |on| compute(on, |p| p.scalar(3))),
            ("has no node 7", |on| compute(on, |_| 7)),
            ("[2, 2, 1] inputs, windows and tensors", |on| compute(on, |p| p.input(Complex))),
            ("more than 4096 nodes", |on| {
                compute(on, |p| (0..5000).fold(0, |value, _| p.apply(Op::Neg, &[value])))
            }),
        ],
    );
}

fn arguments(site: &Site) {
    fn indices(device: &Device, shape: [usize; 2]) -> DispatchTensor {
        Tensor::<2, Int>::zeros(shape, device).into_dispatch()
    }
    fn over(labels: [usize; 2]) -> Factor {
        Factor::plain(Complex, labels.map(|label| vec![label]).into())
    }
    assert_refused(
        site,
        &[
            ("[2, 2] does not broadcast to [2, 9]", |on| {
                map(on, MapSpec::copy(vec![2, 9], DType::F32))
            }),
            ("reaches outside [2, 2]", |on| {
                map(on, MapSpec::through(Window::whole(&[3, 2]), Complex, DType::F32))
            }),
            ("past the limit of 1099511627776 elements", |on| {
                map(on, MapSpec::copy(vec![1 << 30; 2], DType::F32))
            }),
            ("no complex tensors with i32 parts", |on| {
                let spec =
                    ReduceSpec::new(MapSpec { dtype: DType::I32, ..copy() }, vec![], Fold::Sum);
                drop(one(on).run(spec));
                matrix(on)
            }),
            ("the axes [1, 1] do not ascend", |on| {
                let spec = ReduceSpec::new(copy(), vec![1, 1], Fold::Sum);
                one(on).run(spec).into_single()
            }),
            ("[2, 2] has no axis 4", |on| {
                let scan = Scan { axis: 4, fold: Fold::Sum, reverse: false, exclusive: false };
                one(on).run(ScanSpec { map: copy(), scan }).into_single()
            }),
            ("no transform of length 2 has 6 results", |on| {
                let transform =
                    Transform { output_len: 6, ..Transform::new(1, 2, Form::Complex, false, 1.0) };
                one(on).run(FftSpec { map: copy(), transforms: vec![transform] }).into_single()
            }),
            ("the labels give [2, 5], but the tensor is [2, 2]", |on| {
                let (factors, result) = ([over([0, 1]), over([1, 2])], over([0, 2]));
                let spec = MatmulSpec {
                    lens: vec![2, 5, 2],
                    factors,
                    result,
                    method: MatmulMethod::default(),
                };
                dispatch(spec, [matrix(on), matrix(on)])
            }),
            ("a matrix of 1 x 4 is not square", |on| {
                dispatch(CholeskySpec, [dispatch(ReshapeSpec(vec![1, 8]), [matrix(on)])])
            }),
            ("a matrix of 4 x 1 is not square", |on| {
                let spec = EigSpec { is_hermitian: true, has_vectors: false };
                dispatch(spec, [dispatch(ReshapeSpec(vec![4, 2]), [matrix(on)])])
            }),
            ("holds no matrices", |on| {
                dispatch(ExpmSpec, [dispatch(ReshapeSpec(vec![8]), [matrix(on)])])
            }),
            ("was given for", |on| {
                let spec = SubstituteSpec { system: System::Lu, is_adjoint: false };
                dispatch(spec, [(); 4].map(|()| matrix(on)))
            }),
            ("[2, 4] are no frames", |on| {
                dispatch(OverlapAddSpec { hop: 1, len: 4 }, [matrix(on)])
            }),
            ("the values [2, 2] do not fill [1, 2]", |on| {
                let window = Window::whole(&[2, 2]).sliced(0, 0..1, 1);
                dispatch(AssignSpec { window, kind: Complex }, [matrix(on), matrix(on)])
            }),
            ("cannot become [3, 4]", |on| dispatch(ReshapeSpec(vec![3, 4]), [matrix(on)])),
            ("[2, 2] cannot be split into [1, 2]", |on| {
                dispatch(SplitSpec { axis: 1, kind: Complex, sizes: vec![1, 2] }, [matrix(on)])
            }),
            ("cannot be joined along axis 1", |on| {
                let other = Tensor::<2>::ones([3, 4], on).into_dispatch();
                dispatch(CatSpec::new(1, Complex, 2), [matrix(on), other])
            }),
            ("cannot take 1 tensors", |on| dispatch(CatSpec::new(1, Complex, 2), [matrix(on)])),
            ("reaches outside [2, 2]", |on| {
                let windows = vec![None, Some(Window::whole(&[2, 3]))];
                dispatch(CatSpec { axis: 1, kind: Complex, windows }, [matrix(on), matrix(on)])
            }),
            ("the indices [3, 2] do not fit [2, 2]", |on| {
                let spec = GatherSpec { dim: 1, is_deterministic: false, check: IndexCheck::None };
                dispatch(spec, [matrix(on), indices(on, [3, 2])])
            }),
            ("[2, 2] has no 3 in a line", |on| {
                let sort = Sort { axis: 1, order: Order::Magnitude, is_descending: false, kept: 3 };
                drop(dispatch(ArgsortSpec { sort, index: DType::I32 }, [matrix(on)]));
                matrix(on)
            }),
            ("the Weight of the convolution is [2, 2], not [7, 2]", |on| {
                let (result, channels) = (ConvOperand::Output, [2, 7]);
                let spec = ConvSpec {
                    result,
                    conjugated: None,
                    batch: 2,
                    groups: 1,
                    channels,
                    axes: vec![],
                };
                dispatch(spec, [matrix(on), matrix(on)])
            }),
            ("[2, 2] cannot be rolled by [0, 2]", |on| {
                dispatch(RollSpec { shifts: [0, 2][..].into(), kind: Complex }, [matrix(on)])
            }),
            ("the values [2, 2] do not fill [2, 7]", |on| {
                let spec = ScatterSpec {
                    dim: 1,
                    update: Update::Add,
                    choice: ScatterChoice::Fastest,
                    check: IndexCheck::None,
                };
                dispatch(spec, [matrix(on), matrix(on), indices(on, [2, 7])])
            }),
        ],
    );
}

fn non_uniform_ffts(site: &Site) {
    /// For two points, and two modes.
    fn spec(spreads: bool) -> GriddingSpec {
        let gridding = Gridding::new(&[2], Width::for_tolerance(1e-5, 1), 2);
        GriddingSpec { gridding, spreads, is_deterministic: false }
    }
    fn inputs(on: &Device, tables: usize) -> [DispatchTensor; 4] {
        let tables = Tensor::<1, Int>::zeros([tables], (on, DType::U32)).into_dispatch();
        [matrix(on), Tensor::<2>::zeros([2, 1], on).into_dispatch(), tables, matrix(on)]
    }
    assert_refused(
        site,
        &[
            ("cannot have that origin", |on| {
                let output = Side { origin: 2, deconvolution: None };
                let transform =
                    Transform { output, ..Transform::new(1, 2, Form::Complex, false, 1.0) };
                one(on).run(FftSpec { map: copy(), transforms: vec![transform] }).into_single()
            }),
            ("are not the points of", |on| {
                dispatch(SortPointsSpec(spec(true).gridding), [matrix(on)])
            }),
            ("in F32 is malformed", |on| {
                dispatch(
                    SortPointsSpec(Gridding { grid: [1, 1, 4], ..spec(true).gridding }),
                    [matrix(on)],
                )
            }),
            ("are not the sorted points", |on| {
                dispatch(spec(true), inputs(on, 6).into_iter().take(3))
            }),
            ("the values are [2, 2], not [2, 16]", |on| {
                dispatch(spec(false), inputs(on, 7).into_iter().take(3))
            }),
            ("is not the grid of the modes [2, 50]", |on| {
                drop(dispatch(
                    NufftSpec { gridding: spec(true), modes: vec![2, 50] },
                    inputs(on, 7),
                ));
                matrix(on)
            }),
        ],
    );
}

fn encodings(site: &Site) {
    fn send(device: &Device, scalars: Vec<ScalarIr>) -> DispatchTensor {
        let DispatchDevice::Remote(remote) = device.as_dispatch() else { unreachable!() };
        let client = CustomOpClient::new(remote);
        let out = TensorIr::uninit(client.create_empty_handle(), [2, 4].into(), DType::F32);
        let id = concat!("burn-argand ", env!("CARGO_PKG_VERSION"));
        let out = client.register(CustomOpIr::with_scalars(id, &[], &[out], scalars)).remove(0);
        let kind = DispatchTensorKind::Remote(BackendTensor::Float(out));
        DispatchTensor { kind, autodiff: DispatchAutodiffContext::Disabled }
    }
    assert_refused(
        site,
        &[
            ("it cannot be decoded", |on| send(on, vec![ScalarIr::UInt(u64::MAX)])),
            ("Float(0.5) is no unsigned integer", |on| send(on, vec![ScalarIr::Float(0.5)])),
            ("more than 16384 scalars", |on| send(on, vec![ScalarIr::UInt(0); 17_000])),
            // MessagePack for a reshape to nothing, which is given no tensor.
            ("it cannot take 0 tensors", |on| {
                let words = [b"\x81\xa7Reshap", b"e\x90\0\0\0\0\0\0"];
                send(on, words.map(|word| ScalarIr::UInt(u64::from_le_bytes(*word))).into())
            }),
        ],
    );
}
