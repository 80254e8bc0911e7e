//! Files as other programs and older versions write them, and paths that are no plain files.

use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use burn::module::Module;
use burn_argand::io::{self, NpzFile, SafetensorsFile};
use burn_argand::{ComplexParam, ComplexTensor};
use zip::write::{SimpleFileOptions, ZipWriter};

use super::{Folder, assert_refused, npy_header, safetensors_header};
use crate::devices::Runtime;
use crate::site::{Site, Values, assert_equal, c};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    if tests.site.runtime == Runtime::Flex {
        add!(tests, long_integers_of_python_2, other_things_are_named, tied_weights);
        add!(tests, fortran_order_across_chunks);
        #[cfg(unix)]
        add!(tests, pipes_are_named, saving_follows_symbolic_links);
    }
}

/// The outside files, which lie in a `folder` of their own.
pub fn add_outside(tests: &mut Tests, folder: &Path) {
    let (old, pickle) = (folder.join("win64python2.npy"), folder.join("darcy_test_16.pt"));
    let folder = folder.to_owned();
    tests.add("files::foreign::outside_files", move |_| {
        super::bart::check_flower(&folder);
        super::recordings::check_logo(&folder);
        assert_equal(&io::read_npy(old).unwrap().to_vec(), &[c(1.0, 0.0); 2]);
        assert_refused(NpzFile::open(&pickle), &pickle, &["torch.save", "safetensors"]);
    });
}

fn long_integers_of_python_2(_: &Site) {
    let folder = Folder::new();
    let path =
        folder.with("old.npy", &[npy_header("|i1", false, "(1L, 2L)"), vec![3, 255]].concat());
    let data = io::read_npy(path).unwrap();
    assert_eq!(
        (data.shape().to_vec(), data.to_vec()),
        (vec![1, 2], vec![c(3.0, 0.0), c(-1.0, 0.0)])
    );
}

fn fortran_order_across_chunks(_: &Site) {
    let (folder, [a, b, d]) = (Folder::new(), [7, 11, 1000]);
    let position = |at: u32| (at % a * b + at / a % b) * d + at / (a * b);
    let values = (0..a * b * d).flat_map(|at| position(at).to_be_bytes()).collect();
    let path =
        folder.with("large.npy", &[npy_header(">u4", true, "(7, 11, 1000)"), values].concat());
    let expected: Vec<_> = (0..a * b * d).map(|at| c(at.into(), 0.0)).collect();
    assert_equal(&io::read_npy(path).unwrap().to_vec(), &expected);
}

fn other_things_are_named(_: &Site) {
    let folder = Folder::new();
    for dtype in ["<M8[ns]", "<m8[D]", "<M8"] {
        let path =
            folder.with("times.npy", &[npy_header(dtype, false, "(1,)"), vec![0; 8]].concat());
        assert_refused(io::read_npy(&path), &path, &["datetime or a timedelta"]);
    }
    let zipped = |name| {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(b".").unwrap();
        folder.with("zipped", archive.finish().unwrap().get_ref())
    };
    let path = zipped("notes.txt");
    assert_refused(NpzFile::open(&path), &path, &["zip file of `notes.txt`"]);
    let path = zipped("model/data.pkl");
    assert_refused(NpzFile::open(&path), &path, &["torch.save"]);
    assert_refused(SafetensorsFile::open(&path), &path, &["torch.save"]);
    assert_refused(io::read_npy(&path), &path, &["torch.save"]);
    assert_refused(io::read_npy(folder.path("")), &folder.path(""), &["folder"]);
}

/// `safetensors.torch.save_model` keeps one name of a tied tensor, and lists the others as metadata.
fn tied_weights(site: &Site) {
    #[derive(Module, Debug)]
    struct Tied {
        decoder: ComplexParam<1>,
        encoder: ComplexParam<1>,
    }
    let header = r#"{"__metadata__":{"encoder":"decoder","format":"pt"},
        "decoder":{"dtype":"C64","shape":[1],"data_offsets":[0,8]}}"#;
    let (folder, parts) = (Folder::new(), [1f32, 2.0].map(f32::to_le_bytes).concat());
    let path = folder.with("tied.safetensors", &[safetensors_header(header), parts].concat());
    let zero = || ComplexParam::from_tensor(ComplexTensor::zeros([1], site.options()));
    let mut model = Tied { decoder: zero(), encoder: zero() };
    io::load_weights(&mut model, &path).unwrap();
    let by_alias = SafetensorsFile::open(&path).unwrap().read("encoder").unwrap().to_vec();
    for found in [model.decoder.val().values(), model.encoder.val().values(), by_alias] {
        assert_equal(&found, &[c(1.0, 2.0)]);
    }
}

/// Nothing is at its other end, so opening it would hang.
#[cfg(unix)]
fn pipes_are_named(site: &Site) {
    let folder = Folder::new();
    let path = folder.path("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success());
    let weight = ComplexParam::from_tensor(site.vector(&[c(1.0, 2.0)]));
    assert_refused(io::read_npy(&path), &path, &["pipe"]);
    assert_refused(NpzFile::open(&path), &path, &["pipe"]);
    assert_refused(SafetensorsFile::open(&path), &path, &["pipe"]);
    assert_refused(io::save_weights(&weight, &path), &path, &["pipe"]);
    assert_refused(io::load_record(weight, &path), &path, &["pipe"]);
}

#[cfg(unix)]
fn saving_follows_symbolic_links(_: &Site) {
    use std::os::unix::fs::symlink;

    let folder = Folder::new();
    fs::create_dir(folder.path("runs")).unwrap();
    for (link, target) in [("latest", "runs/last"), ("runs/last", "7.npy"), ("loop", "loop")] {
        symlink(target, folder.path(link)).unwrap();
    }
    // The first time, the links lead to no file yet.
    for value in [c(1.0, 2.0), c(3.0, 4.0)] {
        io::write_npy(folder.path("latest"), &[value].into()).unwrap();
        assert!(folder.path("latest").is_symlink() && folder.path("runs/last").is_symlink());
        assert_equal(&io::read_npy(folder.path("runs/7.npy")).unwrap().to_vec(), &[value]);
    }
    let path = folder.path("loop");
    assert_refused(io::write_npy(&path, &[c(1.0, 2.0)].into()), &path, &["loop"]);
}
