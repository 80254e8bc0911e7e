//! The example with a kernel of its own.

#[path = "../../../docs/examples/custom_kernel/gridding.rs"]
mod gridding;
#[path = "../../../docs/examples/custom_kernel/spectrum.rs"]
mod spectrum;

use burn::tensor::DType;

use crate::devices::Runtime;
use crate::site::Site;
use crate::{Tests, add};
use gridding::Adding;
use spectrum::{Samples, TONE};

pub fn add(tests: &mut Tests) {
    if tests.site.dtype == DType::F32 && tests.site.runtime != Runtime::Flex {
        add!(tests, every_safe_way_gives_the_direct_sums);
    }
}

fn every_safe_way_gives_the_direct_sums(site: &Site) {
    let (samples, ways) = (Samples::new(1000), Adding::safe_on(&site.device).unwrap());
    assert!(ways.len() == 3 || site.runtime == Runtime::Wgpu, "{ways:?}");
    for adding in ways {
        let (peak, error) = samples.analyse(adding, &site.device);
        assert!(peak == TONE && error < 1e-5, "{adding:?}: {peak}, {error:e}");
    }
}
