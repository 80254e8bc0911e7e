//! Watching the launches of one call, for its peak memory and for the time of each kernel.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use burn::tensor::Device;
use cubecl::MemoryScope;
use cubecl::client::Client;
use cubecl::logging::{LaunchObservation, LaunchObserver, TimingMethod, TimingRequest};

use super::work::Call;

fn observed<O: LaunchObserver + 'static>(observer: O, device: &Device, call: &mut Call) -> Arc<O> {
    let (observer, sync) = (Arc::new(observer), || device.sync().expect("the device finishes"));
    sync();
    let _observation = LaunchObservation::new(observer.clone());
    let _result = call();
    sync();
    observer
}

pub fn bytes_in_use(device: &Device) -> Option<u64> {
    device.memory_pool_usage().map(|usage| usage.bytes_in_use)
}

/// The most bytes that are in use at any launch. CubeCL itself records no peak.
///
/// It asks CubeCL, since Burn's fusion launches from a thread that cannot wait for its own queue.
pub fn peak_bytes(device: &Device, call: &mut Call) -> Option<u64> {
    struct Peak(Client, AtomicU64);

    impl LaunchObserver for Peak {
        fn launched(&self, _: &'static str) {
            self.1.fetch_max(
                self.0.memory_report(MemoryScope::Device).usage().bytes_in_use,
                Ordering::Relaxed,
            );
        }
    }

    let client = match device.as_dispatch() {
        #[cfg(any(feature = "cpu", feature = "cuda", feature = "wgpu"))]
        burn_core::backend::DispatchDevice::Cube(device) => Some(device.client()),
        _ => None,
    };
    Some(observed(Peak(client?, AtomicU64::default()), device, call).1.load(Ordering::Relaxed))
}

/// Prints the launches of each kernel, and their time when they run one by one.
pub fn print_kernels(device: &Device, call: &mut Call) {
    #[derive(Default)]
    struct Times(Mutex<BTreeMap<&'static str, Vec<Duration>>>);
    impl LaunchObserver for Times {
        fn launched(&self, _: &'static str) {}

        fn timing(&self) -> TimingRequest {
            TimingRequest::Resolved
        }

        fn timed(&self, kernel: &'static str, duration: Duration, _: TimingMethod) {
            let name = kernel.split('<').next().and_then(|path| path.rsplit("::").next());
            self.0
                .lock()
                .expect("nothing panics")
                .entry(name.unwrap_or(kernel))
                .or_default()
                .push(duration);
        }
    }
    for (kernel, times) in
        observed(Times::default(), device, call).0.lock().expect("nothing panics").iter()
    {
        let (total, longest) =
            (times.iter().sum::<Duration>(), times.iter().max().expect("it was launched"));
        eprintln!(
            "  {kernel:<32}{:>4} launches {total:>10.1?} in all, the longest {longest:.1?}",
            times.len()
        );
    }
}
