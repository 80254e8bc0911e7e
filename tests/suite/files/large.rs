//! Reading takes the array's size and little more, and a lack of memory is an error.

use std::fs::File;
use std::io::{self as bytes, Read, Write};
use std::path::{Path, PathBuf};

use burn::module::Module;
use burn::tensor::DType;
use burn_argand::io::{self, NpzFile, SafetensorsFile};
use burn_argand::{ComplexParam, ComplexTensor, Error};
use zip::CompressionMethod;
use zip::write::{SimpleFileOptions, ZipWriter};

use super::{Folder, assert_refused, npy_header, safetensors_header};
use crate::Tests;
use crate::alone::with_room;
use crate::devices::Runtime;
use crate::site::Site;

/// The elements of most arrays here, and their bytes with `f32` parts.
const LEN: usize = 1 << 24;
const BYTES: usize = 8 * LEN;

pub fn add(tests: &mut Tests) {
    if tests.site.runtime == Runtime::Flex && !crate::is_remote() {
        tests.add_alone("files::large::arrays", arrays);
        tests.add_alone("files::large::modules", modules);
    }
}

/// A sparse file: a header, and this many `zeros`.
fn sparse(folder: &Folder, header: &[u8], zeros: usize) -> PathBuf {
    let path = folder.with("sparse", header);
    File::options()
        .write(true)
        .open(&path)
        .unwrap()
        .set_len((header.len() + zeros) as u64)
        .unwrap();
    path
}

/// `read` must work with a quarter more room than its `bytes`, and be refused with half of them.
#[track_caller]
fn assert_needs<T>(bytes: usize, path: &Path, mut read: impl FnMut(&Path) -> Result<T, Error>) {
    assert_refused(with_room(bytes / 2, || read(path)), path, &["no memory"]);
    with_room(bytes + bytes / 4, || read(path)).unwrap();
}

fn safetensors(folder: &Folder) -> PathBuf {
    let header = format!(r#"{{"z":{{"dtype":"C64","shape":[{LEN}],"data_offsets":[0,{BYTES}]}}}}"#);
    sparse(folder, &safetensors_header(&header), BYTES)
}

fn arrays(site: &Site) {
    let folder = Folder::new();
    let path = sparse(&folder, &npy_header("<c8", false, "(137500000,)"), 1_100_000_000);
    assert_needs(1_100_000_000, &path, |path| io::load_npy::<1>(path, &site.device));

    // The same values are real, in another order, or rounded as they arrive.
    let quarter = "(2048, 2048)";
    let path = sparse(&folder, &npy_header("<f8", true, quarter), BYTES / 4);
    assert_needs(BYTES / 2, &path, |path| io::read_npy(path));
    let path = sparse(&folder, &npy_header("<c16", false, &format!("({LEN},)")), 2 * BYTES);
    assert_needs(BYTES, &path, |path| io::load_npy::<1>(path, (&site.device, DType::F32)));

    let path = folder.path("large.npz");
    let mut archive = ZipWriter::new(File::create(&path).unwrap());
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    archive.start_file("z.npy", options).unwrap();
    archive.write_all(&npy_header("<c8", false, &format!("({LEN},)"))).unwrap();
    bytes::copy(&mut bytes::repeat(0).take(BYTES as u64), &mut archive).unwrap();
    archive.finish().unwrap();
    assert_needs(BYTES, &path, |path| NpzFile::open(path)?.read("z"));
    assert_needs(BYTES, &safetensors(&folder), |path| SafetensorsFile::open(path)?.read("z"));
}

fn modules(site: &Site) {
    #[derive(Module, Debug)]
    struct Large {
        z: ComplexParam<1>,
    }
    let (folder, zeros) = (Folder::new(), ComplexTensor::zeros([LEN], site.options()));
    let model = Large { z: ComplexParam::from_tensor(zeros) };
    assert_needs(BYTES, &safetensors(&folder), |path| io::load_weights(&mut model.clone(), path));
    model.clone().save_file(folder.path("large.bpk")).unwrap();
    assert_needs(BYTES, &folder.path("large.bpk"), |path| io::load_record(model.clone(), path));
}
