//! Small calls take no more launches than they need, and kernels are kept on disk.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use burn::tensor::DType;
use burn_argand::{ComplexTensor, Update};
use cubecl::logging::{LaunchObservation, LaunchObserver};

use crate::Tests;
use crate::devices::Runtime;
use crate::site::Site;

pub fn add(tests: &mut Tests) {
    if tests.site.dtype != DType::F32 {
        return;
    }
    if tests.site.runtime != Runtime::Flex {
        tests.add_alone(
            "launches::checks_and_shifts_ride_on_their_ops",
            checks_and_shifts_ride_on_their_ops,
        );
    }
    #[cfg(all(feature = "cuda", target_os = "linux"))]
    if tests.site.runtime == Runtime::Flex {
        tests.add(
            "launches::the_cache_is_on_unless_it_is_refused",
            the_cache_is_on_unless_it_is_refused,
        );
    }
}

/// Of a second call, since the first may make tables.
fn launches<const D: usize>(site: &Site, call: impl Fn() -> ComplexTensor<D>) -> usize {
    struct Count(AtomicUsize);
    impl LaunchObserver for Count {
        fn launched(&self, _: &'static str) {
            self.0.fetch_add(1, Ordering::Relaxed);
        }
    }
    let finish = || {
        let _result = call().eval();
        site.device.sync().unwrap();
    };
    finish();
    let count = Arc::new(Count(AtomicUsize::new(0)));
    let _observation = LaunchObservation::new(count.clone());
    finish();
    count.0.load(Ordering::Relaxed)
}

fn checks_and_shifts_ride_on_their_ops(site: &Site) {
    let (z, indices) = (site.vector(&site.uniform(0, 8, 1.0)), site.ints(&[3; 8], [8]));
    assert_eq!(launches(site, || z.clone().gather(0, indices.clone())), 1);
    let scatter = |options| {
        launches(site, || {
            z.clone().scatter_with(0, indices.clone(), z.clone(), Update::Add, options)
        })
    };
    let options = burn_argand::ScatterOptions::new();
    assert_eq!(scatter(options), scatter(options.unchecked()));

    let image = site.complex(&site.uniform(1, 30, 1.0), [5, 6]);
    let centred = launches(site, || image.clone().ifftshift(&[0, 1]).fft2().fftshift(&[0, 1]));
    assert_eq!(centred, launches(site, || image.clone().fft2()));

    let pieces = || vec![image.clone().narrow(1, 1, 2), image.clone().flip([1])];
    assert_eq!(launches(site, || ComplexTensor::cat(pieces(), 1)), 2);

    // A GPU filters on chip, if its units can cooperate.
    let is_on_chip =
        site.table.to_string().lines().any(|row| row.starts_with("fft") && row.ends_with("teams"));
    let filter = launches(site, || (z.clone().fft(0) * z.clone()).ifft(0));
    assert_eq!(filter, if is_on_chip { 1 } else { 2 });
}

/// The configuration is read before `main`, so each case starts the suite in a folder of its own.
#[cfg(all(feature = "cuda", target_os = "linux"))]
fn the_cache_is_on_unless_it_is_refused(_: &Site) {
    use std::{env, fs, process};

    use cubecl::config::{CubeClRuntimeConfig, RuntimeConfig};

    const EXPECTED: &str = "ARGAND_EXPECTS_CACHE";
    if let Ok(expected) = env::var(EXPECTED) {
        return assert_eq!(CubeClRuntimeConfig::get().compilation.cache.to_string(), expected);
    }
    let cases = [
        ("other.toml", "", true),
        ("cubecl.toml", "[compilation]\ncheck_mode = 'auto'", true),
        ("cubecl.toml", "[compilation]\ncache = false", false),
        ("Burn.toml", "[cubecl.compilation]\ncache = false", false),
    ];
    for (file, text, expected) in cases {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(file), text).unwrap();
        let mut suite = process::Command::new(env::current_exe().unwrap());
        suite
            .env(EXPECTED, expected.to_string())
            .env("ARGAND_DEVICES", "flex")
            .env_remove("ARGAND_VECTORS");
        let output = suite.current_dir(&folder).arg("the_cache_is_on_unless").output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(report.contains("1 passed"), "{file} with {text:?}: {report}");
    }
}
