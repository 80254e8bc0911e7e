//! Eight threads on one device, which race to evaluate the same pending tensors.

use std::sync::{Barrier, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use burn::module::Module;
use burn::optim::{GradientsParams, SgdConfig};
use burn::tensor::{DType, s};
use burn_argand::nn::{ComplexBatchNormConfig, SplitReluConfig};
use burn_argand::{ComplexParam, ComplexTensor, DispatchTable, ScatterOptions, Update};
use num_complex::Complex64;
use rayon::prelude::*;

use crate::devices::Runtime;
use crate::site::{Site, Values, assert_equal, assert_near, c, gradients};
use crate::{Tests, add};

const THREADS: usize = 8;
const ROUNDS: usize = 12;
const LEN: usize = 4096;

pub fn add(tests: &mut Tests) {
    if tests.site.dtype == DType::F32 {
        add!(tests, share_pending_tensors, share_pending_tensors_with_gradients);
        add!(tests, a_queued_reader_keeps_its_input, results_pass_from_thread_to_thread);
        add!(tests, a_clone_may_go_while_an_op_is_queued, a_queued_sum_keeps_its_input);
        add!(tests, a_step_of_descent_in_another_thread, batch_norm_averages_its_workers);
        #[cfg(any(feature = "cpu", feature = "cuda", feature = "wgpu"))]
        if tests.site.runtime == Runtime::Flex {
            tests.add_alone("threads::other_settings_can_change", other_settings_can_change);
        }
        if tests.site.runtime == Runtime::Flex {
            add!(tests, rayon_jobs_share_a_pending_tensor);
        }
    }
}

#[cfg(any(feature = "cpu", feature = "cuda", feature = "wgpu"))]
fn other_settings_can_change(_: &Site) {
    use cubecl::config::{CubeClRuntimeConfig, RuntimeConfig};

    burn_argand::configure_cubecl(|config| {
        config.streaming.max_streams = 8;
        config.compilation.logger.stderr = true;
    });
    let config = CubeClRuntimeConfig::get();
    assert!(config.streaming.max_streams == 1 && config.compilation.logger.stderr);
}

/// Small whole numbers, so that every result below is exact.
fn whole(site: &Site, seed: usize) -> Vec<Complex64> {
    site.uniform(seed as u64, LEN, 4.0).iter().map(|z| c(z.re.round(), z.im.round())).collect()
}

/// Gives each thread its own handles, and keeps none, so the last to use one may write over it.
fn race<T: Clone + Send>(shared: T, work: impl Fn(usize, T) + Sync) {
    let (start, work) = (&Barrier::new(THREADS), &work);
    thread::scope(|scope| {
        for (at, own) in vec![shared; THREADS].into_iter().enumerate() {
            scope.spawn(move || {
                start.wait();
                work(at, own);
            });
        }
    });
}

/// One thread makes the inputs, a second launches on them and never waits, and the first reads.
fn results_pass_from_thread_to_thread(site: &Site) {
    let (mapped, scattered) = (site.vector(&[c(1.0, 2.0); 4]), site.vector(&[c(1.0, 2.0)]));
    let launch = || {
        let (indices, factors) = (site.ints(&[0], [1]), site.vector(&[c(0.0, 1.0)]));
        let options = ScatterOptions::new().unchecked();
        ((mapped * 2).eval(), scattered.scatter_with(0, indices, factors, Update::Mul, options))
    };
    let (mapped, scattered) = thread::scope(|scope| scope.spawn(launch).join().unwrap());
    assert_equal(&mapped.values(), &[c(2.0, 4.0); 4]);
    assert_equal(&scattered.values(), &[c(-2.0, 1.0)]);
}

/// The other thread's launch is still queued when this one owns the input alone.
fn a_queued_reader_keeps_its_input(site: &Site) {
    let a = whole(site, 0);
    let z = site.vector(&a);
    let copy = z.clone();
    let doubled = thread::spawn(move || (copy * 2).eval()).join().unwrap();
    assert_equal(&(z * 3).values(), &a.iter().map(|a| a * 3.0).collect::<Vec<_>>());
    assert_equal(&doubled.values(), &a.iter().map(|a| a * 2.0).collect::<Vec<_>>());
}

fn a_queued_sum_keeps_its_input(site: &Site) {
    let seven = || site.vector(&[c(7.0, 0.0)]);
    let writes: [&dyn Fn(ComplexTensor<1>) -> ComplexTensor<1>; 3] =
        [&|z| z.slice_fill(s![0..1], 7), &|z| z.slice_assign(s![0..1], seven()), &|z| {
            z.scatter(0, site.ints(&[0], [1]), seven(), Update::Assign)
        }];
    for write in writes.repeat(ROUNDS) {
        let z = site.vector(&[c(1.0, 2.0), c(3.0, 4.0)]);
        let copy = z.clone();
        let sum = thread::spawn(move || copy.sum()).join().unwrap();
        assert_equal(&write(z).values(), &[c(7.0, 0.0), c(3.0, 4.0)]);
        assert_equal(&sum.values(), &[c(4.0, 6.0)]);
    }
}

fn a_step_of_descent_in_another_thread(site: &Site) {
    for _ in 0..ROUNDS {
        let weight = ComplexParam::from_tensor(site.vector(&[c(1.0, 2.0)]).autodiff());
        let step = move || {
            let gradients =
                GradientsParams::from_grads(weight.val().sum().real().backward(), &weight);
            SgdConfig::new().init().step(0.5, weight, gradients)
        };
        assert_equal(&thread::spawn(step).join().unwrap().val().values(), &[c(0.5, 2.0)]);
    }
}

/// With a momentum of one, the running moments are the mean of the workers' own, in whatever order
/// they come. Each worker's four values have the covariance `2/3 * radius^2` times the identity.
fn batch_norm_averages_its_workers(site: &Site) {
    let config = ComplexBatchNormConfig::new(1).with_momentum(1.0).with_epsilon(1e-12);
    let layer = config.init(&site.device.clone().autodiff());
    for (centre, radius) in [(c(2.0, 0.0), 3.0), (c(0.0, 4.0), 6.0), (c(1.0, -1.0), 3.0)] {
        let values =
            [c(1.0, 0.0), c(0.0, 1.0), c(-1.0, 0.0), c(0.0, -1.0)].map(|z| centre + z * radius);
        let (worker, batch) =
            (layer.clone().fork(&site.device), site.complex(&values, [4, 1]).autodiff());
        thread::spawn(move || drop(worker.forward(batch))).join().unwrap();
    }
    // The mean is 1 + i and each variance is 12. The weight halves the variance.
    let found = layer.valid().forward(site.complex(&[c(4.0, -5.0)], [1, 1])).values();
    assert_near(&found, &[c(3.0, -6.0) / 24f64.sqrt()], 1e-6, "three workers");
}

/// The tensor is large enough to be computed on rayon's threads, which meanwhile take other jobs.
fn rayon_jobs_share_a_pending_tensor(site: &Site) {
    let (site, (send, receive)) = (site.clone(), mpsc::channel());
    thread::spawn(move || {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(THREADS).build().unwrap();
        for _ in 0..ROUNDS {
            let shared = ComplexTensor::<1>::ones([1 << 18], site.options()) * 2;
            let first = |_| shared.clone().eval().narrow(0, 0, 1).values()[0];
            let found: Vec<_> = pool.install(|| (0..64).into_par_iter().map(first).collect());
            send.send(found).unwrap();
        }
    });
    for _ in 0..ROUNDS {
        let found =
            receive.recv_timeout(Duration::from_secs(300)).expect("the jobs are deadlocked");
        assert_equal(&found, &[c(2.0, 0.0); 64]);
    }
}

/// Each op leaves `[1 + 2i, 3 + 4i]` as it is, and first queues another kind of work on its storage.
fn a_clone_may_go_while_an_op_is_queued(site: &Site) {
    type Step = fn(ComplexTensor<1>, ComplexTensor<1>) -> ComplexTensor<1>;
    let ops: [Step; 7] = [
        |z, zeros| (z + zeros).eval(),
        |z, _| z.reshape([2, 1]).reshape([2]),
        |z, _| ComplexTensor::view_as_complex(z.view_as_real::<2>()),
        |z, _| match DispatchTable::of(&z.device()).unwrap().supports(DType::F16.into()) {
            true => z.cast(DType::F16).cast(DType::F32),
            false => z,
        },
        |z, zeros| ComplexTensor::cat(vec![z, zeros], 0).slice(s![..2]),
        |z, zeros| zeros.slice_assign(s![..2], z),
        |z, _| SplitReluConfig::new().init().forward(z),
    ];
    let values = [c(1.0, 2.0), c(3.0, 4.0)];
    let zeros = site.vector(&[Complex64::ZERO; 2]);
    let (send, receive) = mpsc::channel::<(ComplexTensor<1>, Instant)>();
    thread::scope(|scope| {
        scope.spawn(move || {
            for (clone, due) in receive {
                while Instant::now() < due {}
                drop(clone);
            }
        });
        for op in ops {
            let round = |at: u64| {
                let z = site.vector(&values);
                send.send((z.clone(), Instant::now() + Duration::from_micros(2 * at))).unwrap();
                op(z, zeros.clone())
            };
            let found = ComplexTensor::cat((0..100).map(round).collect(), 0);
            assert_equal(&found.values(), &values.repeat(100));
        }
        drop(send);
    });
}

fn share_pending_tensors(site: &Site) {
    for round in 0..ROUNDS {
        let (a, b) = (whole(site, 2 * round), whole(site, 2 * round + 1));
        let inner = site.vector(&a) * site.vector(&b).conj();
        let outer = inner.clone().flip([0]) + inner.clone() * 2;
        let products: Vec<_> = a.iter().zip(&b).map(|(a, b)| a * b.conj()).collect();
        let sums: Vec<_> = (0..LEN).map(|at| products[LEN - 1 - at] + products[at] * 2.0).collect();
        let each = |f: &dyn Fn(usize) -> Complex64| (0..LEN).map(f).collect::<Vec<_>>();

        race((inner, outer), |at, (inner, outer)| {
            let own = c(at as f64, 1.0);
            let (found, expected) = match (at + round) % 5 {
                0 => (outer.eval(), sums.clone()),
                1 => (inner * own, each(&|at| products[at] * own)),
                2 => (outer - inner, each(&|at| sums[at] - products[at])),
                3 => (outer.sum(), vec![sums.iter().sum()]),
                _ => {
                    let (first, value) = (site.ints(&[0], [1]), site.vector(&[own]));
                    let expected = each(&|at| if at == 0 { own } else { products[at] });
                    (inner.scatter(0, first, value, Update::Assign), expected)
                }
            };
            assert_equal(&found.values(), &expected);
        });
    }
}

/// Burn frees a graph in `backward`, so each thread has a leaf of its own beside the shared constant.
fn share_pending_tensors_with_gradients(site: &Site) {
    for round in 0..ROUNDS {
        let a = whole(site, round);
        race(site.vector(&a).autodiff().square() + 1, |at, shared| {
            let leaf = ComplexTensor::ones([LEN], site.options()).autodiff().require_grad();
            let weight = c(1.0, at as f64);
            let [found] = gradients(shared * leaf.clone(), site.vector(&[weight; LEN]), [&leaf]);
            let expected: Vec<_> = a.iter().map(|a| weight * (a * a + 1.0).conj()).collect();
            assert_equal(&found, &expected);
        });
    }
}
