//! The dereverberation example.

use std::path::{Path, PathBuf};

use burn::tensor::{DType, s};
use burn_argand::{RealTensorExt, io};

use crate::audio::sound::Sound;
use crate::devices::Runtime;
use crate::site::{Site, Values, assert_near};
use crate::{Tests, add};

#[path = "../../../docs/examples/dereverberate/array.rs"]
mod array;
#[path = "../../../docs/examples/dereverberate/wpe.rs"]
mod wpe;

pub fn add(tests: &mut Tests) {
    if tests.site.dtype == DType::F32 {
        tests.add_thorough(true, "linalg::dereverberate::the_echoes_fall", the_echoes_fall);
        if tests.site.runtime == Runtime::Flex {
            add!(tests, odd_recordings);
        }
    }
}

/// The outside recordings, which lie in a `folder` of their own.
pub fn add_outside(tests: &mut Tests, folder: &Path) {
    let paths: Vec<_> =
        (1..=8).map(|channel| folder.join(format!("channel-{channel}.wav"))).collect();
    // Without optimisation, it takes a CPU minutes.
    let is_slow = cfg!(debug_assertions) && !tests.site.has_gpu();
    if !tests.site.is_half() {
        tests.add_or_ignore(is_slow, "linalg::dereverberate::agrees_with_numpy", move |site| {
            agrees_with_numpy(site, &paths)
        });
    }
}

/// The example's reference.py wrote the fixture. The loading bounds the condition numbers by 1e7.
fn agrees_with_numpy(site: &Site, paths: &[PathBuf]) {
    let cleaned =
        wpe::dereverberate(array::to_tensor(&array::read(paths).unwrap(), site.options())).unwrap();
    let found = cleaned.complex().slice(s![.., ..;1009]).values();
    let expected = io::read_npy(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/reference/dereverberated.npy"),
    )
    .unwrap();
    assert_near(&found, &expected.to_vec(), 1e5 * site.epsilon(), "the cleaned sound");
}

fn the_echoes_fall(site: &Site) {
    let (voice, room) = array::synthetic_room(&site.device);
    let start = array::to_tensor(&room, site.options()).narrow(0, 0, 2).narrow(1, 0, 32_000);
    let cleaned = wpe::dereverberate(start.clone()).unwrap();
    let [before, after] = [start, cleaned]
        .map(|sound| array::clarity(&voice[..32_000], &array::from_tensor("", room.rate, sound)));
    assert!(after > before + 3.0, "from {before} dB to {after}");
}

fn odd_recordings(site: &Site) {
    let folder = tempfile::tempdir().unwrap();
    let saved = |name: &str, rate, channels, samples: Vec<f32>| {
        let path = folder.path().join(name);
        array::write(&Sound { name: String::new(), rate, channels, samples }, &path).unwrap();
        path
    };
    let noise: Vec<_> = site.uniform(0, 8000, 0.5).iter().map(|z| z.re as f32).collect();
    let (mono, silent) =
        (saved("mono.wav", 8000, 1, noise.clone()), saved("silent.wav", 8000, 1, vec![0.0; 8000]));
    let cleaned = |paths: &[PathBuf]| {
        wpe::dereverberate(array::to_tensor(&array::read(paths)?, site.options()))
    };

    let repeated = cleaned(&[mono.clone(), mono.clone(), silent.clone()]).unwrap().values();
    assert!(
        repeated.iter().all(|sample| sample.norm() < 2.0)
            && repeated[16_000..].iter().all(|sample| sample.re == 0.0)
    );
    assert!(cleaned(&[silent]).unwrap().values().iter().all(|sample| sample.re == 0.0));
    for (paths, cause) in [
        (
            vec![mono.clone(), saved("fast.wav", 16_000, 1, noise.clone())],
            "fast.wav has 8000 samples at 16000 Hz",
        ),
        (vec![mono, saved("stereo.wav", 8000, 2, noise.clone())], "stereo.wav has 4000 samples"),
        (vec![saved("short.wav", 8000, 4, noise)], "2000 samples are too few"),
    ] {
        let error = cleaned(&paths).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
