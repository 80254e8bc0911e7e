//! Raw IQ and SigMF recordings.

use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use burn::tensor::DType;
use burn_argand::ComplexData;
use burn_argand::io::{self, IqFile, SigmfOptions};
use num_complex::Complex64;
use serde_json::{Value, json};

use super::{Folder, assert_refused};
use crate::devices::Runtime;
use crate::site::{Site, Values, assert_equal, c};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    add!(tests, ranges_of_channels);
    if tests.site.runtime == Runtime::Flex {
        add!(tests, every_datatype, headers_between_captures, archives, as_editors_save_metadata);
        add!(tests, contradictions, round_trips, a_failed_save_keeps_both_files);
        #[cfg(target_os = "linux")]
        add!(tests, the_end_of_a_terabyte);
    }
}

/// The samples are those that SigMF's Python module reads.
pub fn check_logo(folder: &Path) {
    let mut file = IqFile::open_sigmf(folder.join("sigmf_logo.sigmf-meta")).unwrap();
    assert_eq!((file.channels(), file.len(), file.sample_rate()), (2, 288_000, Some(48_000.0)));
    let all = file.read(..).unwrap().to_vec::<f64>();
    let expected = [6135.0, 6185.0, 3352.0, 4520.0].map(|count| c(count / 32768.0, 0.0));
    assert_equal(&[200_000, 200_001, 488_000, 488_001].map(|at| all[at]), &expected);
    assert_equal(&file.read(200_000..=200_001).unwrap().to_vec(), &expected);
}

/// Its `global` fields are added to those of `ci8` samples.
fn recording(folder: &Folder, global: Value, captures: Value, samples: &[u8]) -> PathBuf {
    let mut metadata = json!({ "global": { "core:datatype": "ci8" }, "captures": captures });
    metadata["global"].as_object_mut().unwrap().extend(global.as_object().unwrap().clone());
    folder.with("radio.sigmf-data", samples);
    folder.with("radio.sigmf-meta", metadata.to_string().as_bytes())
}

fn bytes_of_128(pairs: &[[u8; 2]]) -> Vec<Complex64> {
    pairs.iter().map(|&[re, im]| c(re.into(), im.into()) / 128.0).collect()
}

fn every_datatype(_: &Site) {
    let folder = Folder::new();
    macro_rules! check {
        ($($type:ident: $numbers:expr => $dtype:ident,)*) => {$(
            let numbers: [$type; 2] = $numbers;
            for (order, bytes) in [("_le", numbers.map($type::to_le_bytes)), ("_be", numbers.map($type::to_be_bytes))] {
                let path = folder.with("raw", bytes.as_flattened());
                let read = |kind| IqFile::open_raw(&path, &format!("{kind}{}{order}", stringify!($type)), 1).unwrap().read(..).unwrap();
                assert_eq!((read('c').dtype(), read('c').to_vec()), (DType::$dtype, vec![c(-1.0, 0.25)]));
                assert_eq!(read('r').to_vec(), [c(-1.0, 0.0), c(0.25, 0.0)]);
            }
        )*};
    }
    check! {
        f64: [-1.0, 0.25] => F64,
        f32: [-1.0, 0.25] => F32,
        i32: [i32::MIN, 1 << 29] => F64,
        i16: [i16::MIN, 1 << 13] => F32,
        i8: [-128, 32] => F32,
        u32: [0, 5 << 29] => F64,
        u16: [0, 5 << 13] => F32,
        u8: [0, 160] => F32,
    }
}

fn ranges_of_channels(site: &Site) {
    let folder = Folder::new();
    let path = folder.with("raw", &(0..18).collect::<Vec<u8>>());
    let mut file = IqFile::open_raw(&path, "ci8", 3).unwrap();
    let last = file.load(1.., site.options()).unwrap();
    assert_eq!(last.dims(), [3, 2]);
    assert_equal(
        &last.values(),
        &bytes_of_128(&[[6, 7], [12, 13], [8, 9], [14, 15], [10, 11], [16, 17]]),
    );
    assert_eq!(file.load(3..3, &site.device).unwrap().dims(), [3, 0]);
    assert_refused(file.read(2..4), &path, &["3 samples", "2..4"]);
}

#[cfg(target_os = "linux")]
fn the_end_of_a_terabyte(_: &Site) {
    let folder = Folder::new();
    let path = recording(&folder, json!({ "core:sha512": "never read" }), json!([]), &[]);
    let mut samples = File::options().write(true).open(folder.path("radio.sigmf-data")).unwrap();
    samples.seek(SeekFrom::Start(1 << 40)).unwrap();
    samples.write_all(&[1, 2]).unwrap();
    let found = IqFile::open_sigmf(path).unwrap().read((1 << 39) - 1..).unwrap();
    assert_equal(&found.to_vec(), &bytes_of_128(&[[0, 0], [1, 2]]));
}

fn headers_between_captures(_: &Site) {
    let folder = Folder::new();
    let global =
        json!({ "core:dataset": "radio.dat", "core:trailing_bytes": 1, "core:offset": 50 });
    let captures = json!([
        { "core:sample_start": 50, "core:header_bytes": 3, "core:frequency": 1e8 },
        { "core:sample_start": 52, "core:header_bytes": 1 },
    ]);
    folder.with("radio.dat", &[99, 99, 99, 1, 2, 3, 4, 99, 5, 6, 99]);
    let mut file = IqFile::open_sigmf(recording(&folder, global, captures, &[])).unwrap();
    assert_eq!((file.len(), file.frequency()), (3, Some(1e8)));
    let all = bytes_of_128(&[[1, 2], [3, 4], [5, 6]]);
    for range in [0..3, 1..3, 0..2, 2..3] {
        assert_equal(
            &file.read(range.start as u64..range.end as u64).unwrap().to_vec(),
            &all[range],
        );
    }
}

fn archives(_: &Site) {
    let folder = Folder::new();
    recording(&folder, json!({}), json!([]), &[1, 2, 3, 4]);
    let mut archive = tar::Builder::new(Vec::new());
    for name in ["radio.sigmf-data", "radio.sigmf-meta"] {
        archive.append_path_with_name(folder.path(name), format!("radio/{name}")).unwrap();
    }
    let bytes = archive.into_inner().unwrap();
    let path = folder.with("radio.sigmf", &bytes);
    assert_equal(
        &IqFile::open_sigmf(&path).unwrap().read(1..).unwrap().to_vec(),
        &bytes_of_128(&[[3, 4]]),
    );
    for (len, cause) in
        [(100, "truncated"), (514, "truncated"), (1024, "one recording"), (1540, "truncated")]
    {
        assert_refused(
            IqFile::open_sigmf(folder.with("radio.sigmf", &bytes[..len])),
            &path,
            &[cause],
        );
    }
}

fn as_editors_save_metadata(_: &Site) {
    let folder = Folder::new();
    let path = recording(&folder, json!({}), json!([]), &[1, 2]);
    let text =
        "\u{feff}{\r\n\"global\": {\"core:datatype\": \"ci8\", \"core:author\": \"Zoë\"}}\r\n";
    for bytes in
        [text.as_bytes().to_vec(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        fs::write(&path, bytes).unwrap();
        for name in ["radio", "radio.sigmf-meta", "radio.sigmf-data"] {
            let mut file = IqFile::open_sigmf(folder.path(name)).unwrap();
            assert!(file.metadata().unwrap().contains("Zoë"));
            assert_equal(&file.read(..).unwrap().to_vec(), &bytes_of_128(&[[1, 2]]));
        }
    }
}

fn contradictions(_: &Site) {
    let folder = Folder::new();
    let [meta, data] = ["radio.sigmf-meta", "radio.sigmf-data"].map(|name| folder.path(name));
    let start = |sample: u64| json!([{ "core:sample_start": sample }]);
    for (global, captures, blamed, cause) in [
        (json!({ "core:datatype": "cf16_le" }), start(0), &meta, "`cf16_le`"),
        (json!({ "core:datatype": 5 }), start(0), &meta, "expected a string"),
        (json!({ "core:num_channels": 0 }), start(0), &meta, "one channel"),
        (json!({ "core:num_channels": u64::MAX }), start(0), &meta, "limit"),
        (json!({ "core:dataset": "../other" }), start(0), &meta, "`../other`"),
        (json!({ "core:metadata_only": true }), start(0), &meta, "only metadata"),
        (json!({ "core:num_channels": 2 }), start(0), &data, "6 bytes are no whole number"),
        (json!({ "core:trailing_bytes": u64::MAX }), start(0), &data, "truncated"),
        (json!({ "core:sha512": "00" }), start(0), &data, "SHA-512"),
        (json!({}), start(4), &data, "4 samples, and there are 3"),
    ] {
        let opened = IqFile::open_sigmf(recording(&folder, global, captures, &[0; 6]));
        assert_refused(opened.and_then(|mut file| file.read(..)), blamed, &[cause]);
    }
    let whole = fs::read(&meta).unwrap();
    for len in 0..whole.len() {
        assert_refused(
            IqFile::open_sigmf(folder.with("radio.sigmf-meta", &whole[..len])),
            &meta,
            &["truncated"],
        );
    }
}

fn two_channels() -> ComplexData {
    ComplexData::new(
        (0..6u8).map(|n| burn_argand::Complex::new(f32::from(n), 0.5)).collect(),
        [2, 3],
    )
}

fn round_trips(_: &Site) {
    let (folder, data, description) = (Folder::new(), two_channels(), "a \"test\"\n}");
    let options =
        SigmfOptions::new().sample_rate(2e6).frequency(1e8).datetime("2026-03-01T12:00:00Z");
    io::write_sigmf(folder.written("fm.2"), &data, options.description(description)).unwrap();
    let mut file = IqFile::open_sigmf(folder.written("fm.2")).unwrap();
    assert_eq!(
        (file.read(..).unwrap(), file.sample_rate(), file.frequency()),
        (data.clone(), Some(2e6), Some(1e8))
    );
    let metadata: Value = serde_json::from_str(file.metadata().unwrap()).unwrap();
    assert_eq!(metadata["global"]["core:description"], description);

    io::write_iq(folder.path("raw"), &data).unwrap();
    let interleaved = [0f32, 3.0, 1.0, 4.0, 2.0, 5.0].map(|re| [re, 0.5].map(f32::to_le_bytes));
    assert_eq!(fs::read(folder.path("raw")).unwrap(), interleaved.as_flattened().as_flattened());
}

fn a_failed_save_keeps_both_files(_: &Site) {
    let (folder, options) = (Folder::new(), SigmfOptions::new);
    let (path, samples) = (folder.path("old"), folder.path("old.sigmf-data"));
    io::write_sigmf(&path, &two_channels(), options()).unwrap();
    assert_refused(
        io::write_sigmf(&path, &[c(1e300, 0.0)].into(), options()),
        &samples,
        &["1e300"],
    );
    assert_refused(
        io::write_sigmf(&path, &[c(1.0, 0.0)].into(), options().sample_rate(0.0)),
        &path,
        &["sample rate 0"],
    );
    assert_refused(
        io::write_iq(&samples, &ComplexData::new(vec![c(1.0, 0.0)], [1; 3])),
        &samples,
        &["[1, 1, 1]"],
    );
    assert_eq!(IqFile::open_sigmf(&path).unwrap().read(..).unwrap(), two_channels());

    // Here the samples can be written, and the metadata cannot.
    let (before, meta) = (fs::read(&samples).unwrap(), folder.path("old.sigmf-meta"));
    fs::remove_file(&meta).and_then(|()| fs::create_dir(&meta)).unwrap();
    assert_refused(io::write_sigmf(&path, &[c(1.0, 0.0)].into(), options()), &meta, &["folder"]);
    assert_eq!(fs::read(&samples).unwrap(), before);
}
