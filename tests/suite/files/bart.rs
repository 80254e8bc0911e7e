//! BART's `.cfl` and `.hdr` files.

use std::fs;
use std::path::{Path, PathBuf};

use burn_argand::{ComplexData, io};

use super::{Folder, assert_refused};
use crate::devices::Runtime;
use crate::site::{Site, Values, assert_equal, c};
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    add!(tests, ranks);
    if tests.site.runtime == Runtime::Flex {
        add!(tests, headers_as_they_are_saved, contradictions, saving);
    }
}

/// The values are those that NumPy reads in column-major order.
pub fn check_flower(folder: &Path) {
    let arrays = io::read_multi_cfl(folder.join("flower")).unwrap();
    let shapes: Vec<_> = arrays.iter().map(|data| data.shape().to_vec()).collect();
    assert_eq!(shapes, [vec![160, 2, 4], vec![11, 3]]);
    let found =
        [arrays[0].to_vec::<f32>()[(7 * 2 + 1) * 4 + 2], arrays[1].to_vec::<f32>()[4 * 3 + 1]];
    assert_eq!(found.map(|z| [z.re, z.im]), [[0.8702936, 0.0], [10.0, 0.0]]);
    assert_eq!(io::read_cfl(folder.join("flower.hdr")).unwrap().shape().dims(), [1313]);
}

/// Six values, which count up in the file.
fn counted(folder: &Folder, header: &[u8]) -> PathBuf {
    let parts = (0..6u8).flat_map(|n| [f32::from(n), -1.0]);
    folder.with("scan.cfl", &parts.flat_map(f32::to_le_bytes).collect::<Vec<_>>());
    folder.with("scan.hdr", header)
}

fn two_by_three() -> Vec<num_complex::Complex64> {
    [0.0, 2.0, 4.0, 1.0, 3.0, 5.0].map(|re| c(re, -1.0)).into()
}

fn ranks(site: &Site) {
    let folder = Folder::new();
    let path = counted(
        &folder,
        b"# Dimensions\n1 2 1 3 1 1 1 1 1 1 1 1 1 1 1 1 \n# Creator\nBART v0.9.00\n",
    );
    assert_eq!(io::read_cfl(&path).unwrap().shape().dims(), [1, 2, 1, 3]);
    assert_eq!(io::load_cfl::<5>(&path, &site.device).unwrap().dims(), [1, 2, 1, 3, 1]);
    let matrix = io::load_cfl::<2>(&path, &site.device).unwrap();
    assert_eq!(matrix.dims(), [2, 3]);
    assert_equal(&matrix.values(), &two_by_three());
    assert_refused(
        io::load_cfl::<3>(&path, &site.device),
        &folder.path("scan.cfl"),
        &["[1, 2, 1, 3]", "not 3"],
    );
}

fn headers_as_they_are_saved(_: &Site) {
    let folder = Folder::new();
    let wide: Vec<u8> =
        "\u{feff}# Dimensions\r\n2 3\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin = b"# Command\nphantom caf\xe9\n#Dimensions \n\n2\t3";
    for header in [&wide[..], latin, b"\xef\xbb\xbf# Dimensions\r\n2 3 1 1 1\r\n\r\n"] {
        counted(&folder, header);
        for name in ["scan", "scan.cfl", "scan.hdr"] {
            assert_equal(&io::read_cfl(folder.path(name)).unwrap().to_vec(), &two_by_three());
        }
    }
}

fn contradictions(_: &Site) {
    let folder = Folder::new();
    let [hdr, cfl] = ["scan.hdr", "scan.cfl"].map(|name| folder.path(name));
    for (header, blamed, cause) in [
        ("", &hdr, "lacks `# Dimensions`"),
        ("# Dimensions\n", &hdr, "truncated"),
        ("# Dimensions\n2 -3", &hdr, "`-3`"),
        ("# Dimensions\n4294967296 4294967296", &hdr, "limit"),
        ("# Dimensions\n2", &cfl, "too long"),
        ("# Dimensions\n1000000 1000000", &cfl, "8000000000000 bytes, and there are 48"),
        ("# Dimensions\n6\n# SizesDimensions\n1 1\n# MultiDimensions\n2 3", &cfl, "do not add up"),
    ] {
        assert_refused(io::read_multi_cfl(counted(&folder, header.as_bytes())), blamed, &[cause]);
    }
}

fn saving(_: &Site) {
    let folder = Folder::new();
    counted(&folder, b"");
    let [path, hdr, cfl] = ["image", "image.hdr", "image.cfl"].map(|name| folder.written(name));
    io::write_cfl(&path, &ComplexData::new(two_by_three(), [2, 3])).unwrap();
    assert_refused(io::write_cfl(&path, &[c(0.0, 1e39)].into()), &cfl, &["1e39"]);
    assert_refused(
        io::write_cfl(&path, &ComplexData::new(two_by_three()[..0].to_vec(), [0])),
        &hdr,
        &["[0]"],
    );
    assert_eq!(fs::read_to_string(hdr).unwrap(), "# Dimensions\n2 3\n");
    assert_eq!(fs::read(cfl).unwrap(), fs::read(folder.path("scan.cfl")).unwrap());
}
