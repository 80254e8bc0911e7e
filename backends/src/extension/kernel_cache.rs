//! Keeping compiled kernels on disk, which CubeCL does only when it is asked.

use std::sync::Arc;

use burn_std::sync::Mutex;
use cubecl::config::{CubeClRuntimeConfig, RuntimeConfig};
use serde::{Deserialize, Serialize};

/// Turns the cache on, unless the application's configuration file has a word on it.
pub(super) fn enable_by_default(config: &mut CubeClRuntimeConfig) {
    // CubeCL tells one build's kernels from another's by the executable's build ID. Without one, a changed
    // kernel would get the code of the old one.
    if buildid::build_id().is_some() && Stated::from_current_dir().compilation.cache.is_none() {
        config.compilation.cache = true;
    }
}

/// What the file says. In CubeCL's own type, a missing `cache` looks like `false`.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Stated {
    compilation: Compilation,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Compilation {
    cache: Option<bool>,
}

impl RuntimeConfig for Stated {
    fn storage() -> &'static Mutex<Option<Arc<Self>>> {
        static STORAGE: Mutex<Option<Arc<Stated>>> = Mutex::new(None);
        &STORAGE
    }

    fn file_names() -> &'static [&'static str] {
        CubeClRuntimeConfig::file_names()
    }

    fn section_file_names() -> &'static [(&'static str, &'static str)] {
        CubeClRuntimeConfig::section_file_names()
    }
}
