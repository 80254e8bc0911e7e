//! Files that are cut short or that lie, and saves that fail.

use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use burn_argand::io::{self, NpzFile, SafetensorsFile};
use burn_argand::{ComplexData, Error};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use zip::write::{SimpleFileOptions, ZipWriter};

use super::{Folder, assert_refused, npy_header, safetensors_header};
use crate::devices::Runtime;
use crate::site::{Site, c};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    if tests.site.runtime == Runtime::Flex {
        add!(
            tests,
            cut_anywhere,
            changed_anywhere,
            headers_that_claim_too_much,
            a_failed_save_keeps_the_old_file
        );
    }
}

type Reader = fn(&Path) -> Result<ComplexData, Error>;

const READERS: [(&str, Reader); 3] = [
    ("fortran.npy", |path| io::read_npy(path)),
    ("plain.npz", |path| NpzFile::open(path)?.read("arr_0")),
    ("tensors.safetensors", |path| SafetensorsFile::open(path)?.read("output")),
];

fn cut_anywhere(_: &Site) {
    let folder = Folder::new();
    for (name, read) in READERS {
        let bytes = fs::read(folder.path(name)).unwrap();
        for len in 0..bytes.len() {
            let path = folder.with("cut", &bytes[..len]);
            assert_refused(read(&path), &path, &[if len < 6 { "no " } else { "truncated" }]);
        }
        assert_refused(read(&folder.path("absent")), &folder.path("absent"), &["os error 2"]);
        for (other, _) in READERS.iter().filter(|(other, _)| *other != name) {
            assert_refused(read(&folder.path(other)), &folder.path(other), &["no ", "file"]);
        }
    }
}

/// Nothing panics. Only a zip file has a checksum, so only there must the values be the same.
fn changed_anywhere(_: &Site) {
    let (folder, mut rng) = (Folder::new(), StdRng::seed_from_u64(0));
    for (name, read) in READERS {
        let (bytes, whole) =
            (fs::read(folder.path(name)).unwrap(), read(&folder.path(name)).unwrap());
        for at in 0..bytes.len() {
            let mut bytes = bytes.clone();
            bytes[at] ^= rng.random_range(1..=255);
            let path = folder.with("changed", &bytes);
            match read(&path) {
                Ok(data) => assert!(!name.ends_with("npz") || data == whole, "byte {at}"),
                refused => assert_refused(refused, &path, &[]),
            }
        }
    }
}

fn headers_that_claim_too_much(_: &Site) {
    let folder = Folder::new();
    let npy = |shape: &str| [npy_header("<c16", false, shape), vec![0; 16]].concat();
    for (bytes, cause) in [
        (npy("(1000000, 1000000)"), "16000000000000 bytes"),
        (npy("(4294967296, 4294967296, 16)"), "elements"),
        (npy("(0, 9999999999999999)"), "elements"),
        (npy("(-1,)"), "(-1,)"),
        (npy(&format!("{}1{}", "(".repeat(999), ",)".repeat(999))), "record"),
        (npy(&format!("(1,{})", " ".repeat(20_000))), "limit of 10000"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff{}".to_vec(), "header takes 4294967307 bytes"),
    ] {
        let path = folder.with("large.npy", &bytes);
        assert_refused(io::read_npy(&path), &path, &[cause]);
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        archive.start_file("z.npy", SimpleFileOptions::default()).unwrap();
        archive.write_all(&bytes).unwrap();
        let path = folder.with("large.npz", archive.finish().unwrap().get_ref());
        assert_refused(NpzFile::open(&path).unwrap().read("z"), &path, &["`z`", cause]);
    }

    let safetensors = |shape: &str, end: u64| {
        let header =
            format!(r#"{{"z":{{"dtype":"C64","shape":{shape},"data_offsets":[0,{end}]}}}}"#);
        safetensors_header(&header)
    };
    for (bytes, cause) in [
        (safetensors("[1000000,1000000]", 8_000_000_000_000), "8000000000000 bytes"),
        (safetensors("[4294967296,4294967296]", 0), "overflow"),
        (safetensors("[0,18446744073709551615]", 0), "elements"),
        (safetensors("[2]", 0), "damaged"),
        (vec![0xff; 9], "header claims"),
    ] {
        let path = folder.with("large.safetensors", &bytes);
        assert_refused(
            SafetensorsFile::open(&path).and_then(|mut file| file.read("z")),
            &path,
            &[cause],
        );
    }

    for (parts, shape) in
        [("f32", "[3]"), ("f32", "[]"), ("bool", "[4]"), ("f32", "[0,18446744073709551615]")]
    {
        let text = format!(r#"{{"parts":"{parts}","shape":{shape},"bytes":[0,0,0,0,0,0,0,0]}}"#);
        assert!(serde_json::from_str::<ComplexData>(&text).is_err(), "{text}");
    }
}

fn a_failed_save_keeps_the_old_file(_: &Site) {
    let (folder, data) = (Folder::new(), ComplexData::from([c(1.0, 2.0)]));
    let inexact = ComplexData::from([burn_argand::Complex::new(i64::MAX, 0)]);
    let (path, count) =
        (folder.with("old", b"old"), || fs::read_dir(folder.path("")).unwrap().count());
    let before = count();
    assert_refused(io::write_npy(&path, &inexact), &path, &["exactly"]);
    assert_refused(io::write_npz(&path, [("z", &data), ("z", &data)]), &path, &["`z`"]);
    assert_refused(
        io::write_safetensors(&path, [("z", &data), ("z", &data)]),
        &path,
        &["`z`", "taken"],
    );
    assert_eq!((fs::read(&path).unwrap(), count()), (b"old".to_vec(), before));
    let path = folder.path("absent/z.npy");
    assert_refused(io::write_npy(&path, &data), &path, &["os error 2"]);
}
