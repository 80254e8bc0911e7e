//! Arrays keep their shapes, precisions and bits.

use burn::tensor::{DType, Element, TensorData};
use burn_argand::io::{self, NpzFile, SafetensorsFile};
use burn_argand::{Complex, ComplexData, Error};
use half::{bf16, f16};

use super::{Folder, assert_refused};
use crate::devices::Runtime;
use crate::site::{Site, Values, assert_equal, c};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    add!(tests, tensors_keep_their_precision);
    if tests.site.runtime == Runtime::Flex {
        add!(
            tests,
            as_numpy_writes_them,
            as_pytorch_writes_them,
            round_trips_keep_every_bit,
            real_arrays,
            vectors
        );
    }
}

fn counted<T: Element>(value: fn(f64) -> Complex<T>) -> ComplexData {
    ComplexData::new((0..24).map(f64::from).map(value).collect(), [2, 3, 4])
}

fn double() -> ComplexData {
    counted(|n| c(n + 0.1, 0.0 - 0.5 * n))
}

/// -0.0, a signalling NaN with a payload, a negative quiet one, and the least subnormal.
fn bits() -> [ComplexData; 4] {
    fn of<B, T: Element>(bits: [B; 4], part: fn(B) -> T) -> ComplexData {
        let [a, b, c, d] = bits.map(part);
        [Complex::new(a, b), Complex::new(c, d)].into()
    }
    [
        of([1 << 31, 0x7f80_0123, 0xffc0_0001, 1], f32::from_bits),
        of([1 << 63, 0x7ff0_0000_0000_0123, 0xfff8_0000_0000_0001, 1], f64::from_bits),
        of([1 << 15, 0x7c23, 0xfe01, 1], f16::from_bits),
        of([1 << 15, 0x7f83, 0xffc1, 1], bf16::from_bits),
    ]
}

fn empty<const D: usize>(shape: [usize; D]) -> ComplexData {
    ComplexData::new(Vec::<Complex<f32>>::new(), shape)
}

/// `ComplexData` compares bytes.
fn as_numpy_writes_them(_: &Site) {
    let folder = Folder::new();
    assert_eq!(io::read_npy(folder.path("fortran.npy")).unwrap(), double());
    let mut plain = NpzFile::open(folder.path("plain.npz")).unwrap();
    assert_eq!(
        (plain.read("arr_0").unwrap(), plain.names()),
        (double(), &["arr_0".to_owned()][..])
    );

    let (path, [bits_32, bits_64, ..]) = (folder.path("compressed.npz"), bits());
    let mut file = NpzFile::open(&path).unwrap();
    let expected: [(&[&str], _); 11] = [
        (&["le_c16", "be_c16"], double()),
        (&["le_c8", "be_c8"], counted(|n| Complex::new((n + 0.1) as f32, (0.0 - 0.5 * n) as f32))),
        (&["le_f2"], counted(|n| Complex::new(f16::from_f64(n), f16::ZERO))),
        (&["be_f4", "fortran_real"], counted(|n| Complex::new(n as f32, 0.0))),
        (&["le_f8", "u1", "be_i8"], counted(|n| c(n, 0.0))),
        (&["bool"], [c(1.0, 0.0), c(0.0, 0.0)].into()),
        (&["empty"], empty([3, 0, 2])),
        (&["empty_ints"], Vec::<Complex<f64>>::new().into()),
        (&["scalar"], [c(1.0, 2.0)].into()),
        (&["bits_32"], bits_32),
        (&["bits_64"], bits_64),
    ];
    for (names, data) in expected {
        names.iter().for_each(|name| assert_eq!(file.read(name).unwrap(), data, "{name}"));
    }
    let refused = [("text", "<U1"), ("objects", "|O"), ("records", "record"), ("long", "<c32")];
    for (name, cause) in
        refused.into_iter().chain([("inexact", "9007199254740993"), ("nothing", "`le_c8`")])
    {
        assert_refused(file.read(name), &path, &[name, cause]);
    }
}

fn as_pytorch_writes_them(_: &Site) {
    let folder = Folder::new();
    let path = folder.path("tensors.safetensors");
    let mut file = SafetensorsFile::open(&path).unwrap();
    assert_eq!(file.names(), ["bits_32", "empty", "input", "output", "tiny"]);
    assert_eq!(
        (file.read("bits_32").unwrap(), file.read("empty").unwrap()),
        (bits()[0].clone(), empty([0, 2]))
    );
    assert_eq!(file.read("input").unwrap().shape().dims(), [4, 2]);
    assert_refused(file.read("tiny"), &path, &["tiny", "F8_E5M2"]);
    assert_refused(file.read("nothing"), &path, &["nothing", "`input`"]);
}

fn round_trips_keep_every_bit(_: &Site) {
    let (folder, [bits_32, bits_64, half, brain]) = (Folder::new(), bits());
    let (double, empty) = (double(), empty([3, 0, 2]));
    let all = [
        ("le_c16", &double),
        ("empty", &empty),
        ("bits_32", &bits_32),
        ("größe/ü", &bits_64),
        ("half", &half),
        ("brain", &brain),
    ];
    let [one, plain, compressed, tensors] =
        ["one.npy", "plain.npz", "compressed.npz", "tensors.safetensors"]
            .map(|name| folder.written(name));
    io::write_npz(&plain, all).unwrap();
    io::write_npz_compressed(&compressed, all).unwrap();
    io::write_safetensors(&tensors, all).unwrap();
    for (name, data) in all.into_iter().rev().chain([all[3]]) {
        assert_eq!(SafetensorsFile::open(&tensors).unwrap().read(name).unwrap(), *data);
        assert_eq!(
            serde_json::from_str::<ComplexData>(&serde_json::to_string(data).unwrap()).unwrap(),
            *data
        );
        let widened =
            if data.dtype().size() == 2 { data.to_vec::<f32>().into() } else { data.clone() };
        io::write_npy(&one, data).unwrap();
        assert_eq!(io::read_npy(&one).unwrap(), widened);
        for path in [&plain, &compressed] {
            assert_eq!(NpzFile::open(path).unwrap().read(name).unwrap(), widened);
        }
    }
}

fn tensors_keep_their_precision(site: &Site) {
    let (folder, device) = (Folder::new(), &site.device);
    let path = folder.path("fortran.npy");
    if site.table.supports(DType::F64.into()) {
        assert_eq!(io::load_npy::<3>(&path, device).unwrap().into_data(), double());
    } else {
        assert_refused(io::load_npy::<3>(&path, device), &path, &["f64", "use f32"]);
    }
    let rounded: Vec<_> = double().to_vec().into_iter().map(|z| site.round(z)).collect();
    assert_equal(&io::load_npy::<3>(&path, site.options()).unwrap().values(), &rounded);
    assert_refused(io::load_npy::<2>(&path, device), &path, &["[2, 3, 4]", "rank 3, not 2"]);

    let mut file = NpzFile::open(folder.path("compressed.npz")).unwrap();
    assert_eq!(file.load::<1>("bits_32", device).unwrap().into_data(), bits()[0]);
    assert_eq!(file.load::<3>("empty", device).unwrap().into_data(), empty([3, 0, 2]));
}

fn real_arrays(site: &Site) {
    let (folder, z) = (Folder::new(), site.complex(&[c(3.0, 4.0), c(0.0, -1.0)], [1, 2]));
    let (image, mask) = (z.clone().abs().into_data(), z.clone().equal(c(3.0, 4.0)).into_data());
    let (counts, z) = (TensorData::from([7u16, 9]), z.into_data());
    let [one, several] = ["image.npy", "real.npz"].map(|name| folder.written(name));
    io::write_npy_real(&one, &image).unwrap();
    let bytes = std::fs::read(&one).unwrap();
    assert!(
        String::from_utf8_lossy(&bytes).contains("'<f4'")
            && bytes.ends_with(&[5f32, 1.0].map(f32::to_le_bytes).concat())
    );

    io::NpzWriter::new()
        .real("mask", &mask)
        .real("counts", &counts)
        .complex("z", &z)
        .write(&several)
        .unwrap();
    let mut file = NpzFile::open(&several).unwrap();
    assert_eq!(
        file.read("mask").unwrap(),
        ComplexData::new(vec![c(1.0, 0.0), c(0.0, 0.0)], [1, 2])
    );
    assert_eq!(file.read("counts").unwrap(), [c(7.0, 0.0), c(9.0, 0.0)].into());
    assert_eq!(file.read("z").unwrap(), z);
}

fn vectors(_: &Site) {
    let [single, double, ..] = bits();
    assert_eq!(ComplexData::from(Vec::<Complex<f32>>::try_from(single.clone()).unwrap()), single);
    assert!(matches!(Vec::<Complex<f32>>::try_from(double), Err(Error::OtherPrecision { .. })));
}
