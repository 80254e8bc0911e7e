//! A real `burn-remote` server on loopback, and clients of it.

mod malformed;

use std::net::TcpListener;
use std::panic::PanicHookInfo;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex};

use argand_backends::{OverlapAddSpec, dispatch};
use burn::module::Module;
use burn::optim::{GradientsParams, SgdConfig};
use burn::remote::RemoteHost;
use burn::server::{CustomOpRegistry, RemoteServer, WebSocketTransport};
use burn::tensor::{DType, Device, Tensor, s};
use burn_argand::remote::{ServerBackend, register_ops};
use burn_argand::{
    ComplexParam, ComplexTensor, DispatchTable, Error, FftTensorExt, Order, PreparedIndex,
    StftOptions, Update, linalg,
};
use burn_core::backend::DispatchDevice;
use num_complex::Complex64;
use tokio::runtime::Runtime;

use crate::site::{Site, Values, assert_equal, assert_identical, c, gradients};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    if tests.site.dtype == DType::F32 {
        add!(tests, every_primitive, a_step_of_descent, a_server_without_the_ops_is_named);
        add!(tests, reads_wait_for_complex_ops, a_huge_hop_stays_in_bounds);
        // The checks come before the backend, and each case costs a session.
        if tests.site.runtime == crate::devices::Runtime::Flex {
            malformed::add(tests);
        }
    }
}

/// It serves until the process ends.
pub struct Server(RemoteHost);

impl Server {
    /// Serves `device`, with the complex ops.
    pub fn of(device: &Device) -> Self {
        fn with_ops<B: ServerBackend>(server: RemoteServer) -> RemoteServer {
            let mut registry = CustomOpRegistry::<B>::new();
            register_ops(&mut registry);
            server.with_custom_ops(registry)
        }
        let server = RemoteServer::new([device.clone()]);
        Self::start(match device.as_dispatch() {
            #[cfg(any(feature = "cpu", feature = "cuda", feature = "wgpu"))]
            DispatchDevice::Cube(_) => with_ops::<burn_core::backend::Cube>(server),
            #[cfg(feature = "flex")]
            DispatchDevice::Flex(_) => with_ops::<burn_core::backend::Flex>(server),
            other => panic!("{other:?} cannot be served"),
        })
    }

    fn start(server: RemoteServer) -> Self {
        static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let host = RemoteHost::websocket(&format!("ws://{}", listener.local_addr().unwrap()));
        RUNTIME.spawn(server.serve_async(WebSocketTransport::from_listener(listener)));
        Self(host)
    }

    /// A session of its own. Burn shares one among the clients with the same credential.
    pub fn connect(&self) -> Device {
        static SESSIONS: AtomicUsize = AtomicUsize::new(0);
        let name = SESSIONS.fetch_add(1, Ordering::Relaxed).to_string();
        Device::remote_options(&self.0.clone().with_credential(name)).init().unwrap()
    }

    fn site(&self, served: &Site) -> Site {
        let device = self.connect();
        Site { table: DispatchTable::of(&device).unwrap(), device, ..served.clone() }
    }
}

/// Why servers ended sessions, which they would log.
static REFUSALS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Keeps the message of a server's refusal, and says whether the panic is one that a test expects.
pub fn note_refusal(info: &PanicHookInfo) -> bool {
    let is_refusal = |message: &&str| {
        message.starts_with("burn-argand refused") || message.starts_with("No custom-op handler")
    };
    let message = info.payload_as_str().filter(is_refusal);
    REFUSALS.lock().unwrap().extend(message.map(String::from));
    message.is_some() && !crate::is_remote()
}

/// Something of each primitive. The suite's other tests say that the device itself gets these right.
fn results(site: &Site) -> Vec<(&'static str, Vec<Complex64>)> {
    let [a, b] = [1, 2].map(|seed| site.complex(&site.uniform(seed, 16, 1.0), [4, 4]));
    let (a, b) = (|| a.clone(), || b.clone());
    let rows = site.ints(&[2, 0, 2, 3], [4]);
    let prepared = PreparedIndex::new(rows.clone(), 4);
    let (window, options) = (site.real(&[1.0; 4], [4]), StftOptions::new(4).hop_length(2));
    let frames = a().real().reshape([1, 16]).stft(window.clone(), options);
    let leaf = b().autodiff().require_grad();
    let product = a().autodiff().select_assign(0, &prepared, leaf.clone(), Update::Mul);
    let [history] = gradients(product, a(), [&leaf]);
    let refusal = a().try_select(0, site.ints(&[1, 9], [2])).unwrap_err();
    assert!(matches!(refusal, Error::IndexOutOfRange { index: 9, .. }), "{refusal}");
    vec![
        ("map", (a() * b().adjoint() + c(0.5, -2.0)).exp().values()),
        ("truncate", a().greater(b(), Order::Magnitude).values()),
        ("reduce", a().sum_dim(1).values()),
        ("reduce to positions", a().argmax(0, Order::Magnitude).float().values()),
        ("scan", a().linear_scan(b(), 1).values()),
        ("fft", a().fft2().values()),
        ("product", a().matmul(b().conj()).values()),
        ("solve", linalg::solve(a(), b()).values()),
        ("determinant", linalg::det(a()).values()),
        ("cholesky", linalg::cholesky(a().matmul(a().adjoint()), false).values()),
        ("qr", linalg::qr(a(), true).1.values()),
        ("expm", linalg::expm(a()).values()),
        ("eig", linalg::eig(a()).1.values()),
        ("eigh", linalg::eigh(a()).1.values()),
        ("svd", linalg::svd(a()).2.values()),
        ("frames", frames.clone().values()),
        ("overlap_add", frames.istft(window, options).values()),
        ("cat", ComplexTensor::cat(vec![a(), b().t()], 1).values()),
        ("split", a().autodiff().split(3, 1).remove(1).values()),
        ("reshape", a().t().reshape([2, 8]).values()),
        ("assign", a().slice_assign(s![.., ..;2], b().narrow(1, 0, 2)).values()),
        ("survey and gather", a().select(1, rows).values()),
        ("sort and scatter", a().select_assign(0, &prepared, b(), Update::Add).values()),
        ("scatter history", history),
    ]
}

fn every_primitive(site: &Site) {
    let remote = Server::of(&site.device).site(site);
    assert_eq!(remote.table.to_string(), site.table.to_string());
    // With Burn's fusion, a second round replays the graphs that the server kept.
    for _ in 0..2 {
        for ((name, found), (_, expected)) in results(&remote).into_iter().zip(results(site)) {
            assert!(expected.iter().all(|z| z.is_finite()), "{name}");
            assert_identical(&found, &expected);
        }
    }
}

/// By Parseval's identity the gradient is eight times the error, so each step goes half way.
fn a_step_of_descent(site: &Site) {
    #[derive(Module, Debug)]
    struct Fit {
        weight: ComplexParam<1>,
    }
    let site = Server::of(&site.device).site(site);
    let target = [c(8.0, 0.0), c(0.0, -16.0), c(8.0, 8.0), c(0.0, 0.0)];
    let spectrum = site.vector(&target).autodiff().fft(0);
    let start = ComplexTensor::zeros([4], site.options()).autodiff();
    let (mut model, mut sgd) =
        (Fit { weight: ComplexParam::from_tensor(start) }, SgdConfig::new().init());
    for share in [0.5, 0.75, 0.875] {
        let loss = (model.weight.val().fft(0) - spectrum.clone()).abs_square().sum_dim(0);
        let gradients = GradientsParams::from_grads(loss.backward(), &model);
        model = sgd.step(1.0 / 16.0, model, gradients);
        assert_equal(&model.weight.val().values(), &target.map(|z| z * share));
    }
}

/// Each product could be written over the tensor that the server has just read.
fn reads_wait_for_complex_ops(site: &Site) {
    let site = Server::of(&site.device).site(site);
    let (mut z, mut expected) = (site.vector(&[c(1.0, 2.0); 64]), c(1.0, 2.0));
    for _ in 0..40 {
        (z, expected) = ((z * Complex64::I).eval(), expected * Complex64::I);
        assert_equal(&z.clone().values(), &[expected; 64]);
    }
}

/// The library shortens such a hop before it sends it, but another client need not.
fn a_huge_hop_stays_in_bounds(site: &Site) {
    let site = Server::of(&site.device).site(site);
    for hop in [9, 1 << 31, (1 << 32) + 1, usize::MAX] {
        let frames = site.real(&[1.0, 2.0, 3.0, 4.0], [2, 1, 2]).into_dispatch();
        let sums = Tensor::<2>::from_dispatch(dispatch(OverlapAddSpec { hop, len: 3 }, [frames]));
        assert_equal(&sums.values(), &[1.0, 2.0, 0.0, 3.0, 4.0, 0.0].map(Complex64::from));
    }
}

fn a_server_without_the_ops_is_named(site: &Site) {
    let device = Server::start(RemoteServer::new([site.device.clone()])).connect();
    let error = DispatchTable::of(&device).unwrap_err();
    assert!(matches!(error, Error::Server { .. }), "{error}");
    assert!(error.to_string().contains("register_ops"), "{error}");
}
