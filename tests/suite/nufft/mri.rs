//! The MRI example.

use std::path::{Path, PathBuf};

use burn::tensor::{DType, s};
use burn_argand::{ComplexTensor, io};

use crate::devices::Runtime;
use crate::site::{NAN, Site, Values, assert_equal, assert_near, c};
use crate::{Tests, add};

#[path = "../../../docs/examples/mri/espirit.rs"]
mod espirit;
#[path = "../../../docs/examples/mri/files.rs"]
mod files;
#[path = "../../../docs/examples/mri/phantom.rs"]
mod phantom;
#[path = "../../../docs/examples/mri/sense.rs"]
mod sense;

use sense::{Scan, Trajectory};

pub fn add(tests: &mut Tests) {
    if tests.site.dtype == DType::F32 {
        tests.add_thorough(true, "nufft::mri::few_spokes", |site| {
            check_phantom(&phantom::spokes(20, 48, site.options()), 4)
        });
        if tests.site.runtime == Runtime::Flex {
            add!(tests, both_layouts_agree, bad_files);
        }
    }
}

/// The outside scan and trajectory, which lie in a `folder` of their own.
pub fn add_outside(tests: &mut Tests, folder: &Path) {
    if tests.site.is_half() {
        return;
    }
    let (kspace, spokes) = (folder.join("cartesian_ksp.npy"), folder.join("projection_coord.npy"));
    // Without optimisation they take a CPU about a minute, so only one device and precision runs them there.
    let is_chosen = (tests.site.runtime, tests.site.dtype) == (Runtime::Flex, DType::F32);
    let is_slow = cfg!(debug_assertions) && !tests.site.has_gpu() && !is_chosen;
    tests.add_or_ignore(is_slow, "nufft::mri::agrees_with_numpy", move |site| {
        agrees_with_numpy(site, &kspace)
    });
    tests.add_or_ignore(is_slow, "nufft::mri::an_outside_trajectory", move |site| {
        let (trajectory, shape) = files::read_trajectory(&spokes, None, site.options()).unwrap();
        assert_eq!((trajectory.size, shape), ([256, 256], vec![96, 512]));
        check_phantom(&trajectory, 8);
    });
}

/// The example's reference.py wrote the fixture. The condition number of the regularised problem is 100.
fn agrees_with_numpy(site: &Site, path: &Path) {
    let image = Scan::on_grid(files::read_grid(path, site.options()).unwrap())
        .reconstruct(0.01, 30, |_| ())
        .unwrap();
    let expected =
        io::read_npy(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/reference/mri.npy"))
            .unwrap();
    assert_near(
        &image.slice(s![..;7, ..;7]).values(),
        &expected.to_vec(),
        1e3 * site.epsilon(),
        "the brain",
    );
}

/// The spokes are too few for one coil, so its own image has streaks.
fn check_phantom(trajectory: &Trajectory, coils: usize) {
    let (truth, samples) = phantom::scan(trajectory, coils).unwrap();
    let scan = Scan::along(trajectory, samples).unwrap();
    let found = [scan.combined_coils(), scan.reconstruct(0.01, 30, |_| ()).unwrap().abs()];
    let [before, after] = found.map(|image| phantom::error(&image, &truth));
    assert!(after < 0.1 && after < before / 2.0, "from {before} to {after}");
}

fn save<const D: usize>(path: &Path, values: ComplexTensor<D>) -> PathBuf {
    let (is_numpy, data) = (path.extension().is_some_and(|own| own == "npy"), values.into_data());
    if is_numpy { io::write_npy(path, &data) } else { io::write_cfl(path, &data) }.unwrap();
    path.into()
}

fn both_layouts_agree(site: &Site) {
    let folder = tempfile::tempdir().unwrap();
    let (at, options) = (|name: &str| folder.path().join(name), site.options());
    let kspace = site.complex(&site.uniform(0, 3 * 5 * 4, 1.0), [3, 5, 4]);
    let numpy = save(&at("grid.npy"), kspace.clone());
    let bart = save(&at("grid.cfl"), kspace.clone().permute([1, 2, 0]).unsqueeze::<4>());
    for path in [numpy, bart] {
        let grid = files::read_grid(&path, options).unwrap();
        assert_eq!(grid.dims(), [3, 5, 4]);
        assert_equal(&grid.values(), &kspace.clone().values());
        assert_equal(
            &files::read_samples(&path, &[5, 4], options).unwrap().values(),
            &kspace.clone().values(),
        );
    }
    let one_coil = save(&at("one.npy"), kspace.narrow(0, 0, 1).squeeze_dim::<2>(0));
    assert_eq!(files::read_grid(&one_coil, options).unwrap().dims(), [1, 5, 4]);

    // BART gives a slice's trajectory a third coordinate of zero.
    let cells: Vec<f64> =
        (0..60).map(|at| if at < 40 { f64::from(at - 24) / 2.0 } else { 0.0 }).collect();
    let rows = ComplexTensor::from_real(site.real(&cells, [3, 5, 4]));
    let numpy = save(&at("spokes.npy"), rows.clone().narrow(0, 0, 2).permute([1, 2, 0]));
    let expected: Vec<_> = (0..40)
        .map(|at| c(std::f64::consts::TAU * cells[at] / [24.0, 16.0][at / 20], 0.0))
        .collect();
    for path in [numpy, save(&at("spokes.cfl"), rows)] {
        let (trajectory, shape) = files::read_trajectory(&path, None, options).unwrap();
        assert_eq!((trajectory.size, shape), ([24, 16], vec![5, 4]));
        site.assert_close(&trajectory.points.values(), &expected, 1.0);
    }
    assert!(files::parts(&at("spokes")).contains(&at("spokes.hdr")));
}

fn bad_files(site: &Site) {
    let folder = tempfile::tempdir().unwrap();
    let options = site.options();
    let full = |shape: [usize; 4], value: f64| {
        save(&folder.path().join("bad.npy"), ComplexTensor::<4>::full(shape, value, options))
    };
    let holed = ComplexTensor::ones([2, 32, 32], options).slice_fill(s![.., 17, ..], 0);
    for (error, cause) in [
        (files::read_grid(&full([2, 4, 4, 4], 1.0), options).err(), "a slice has two axes"),
        (files::read_grid(&full([2, 1, 4, 4], NAN), options).err(), "not finite"),
        (files::read_grid(&full([2, 1, 4, 4], 0.0), options).err(), "no value but zero"),
        (
            files::read_samples(&full([2, 1, 4, 5], 1.0), &[5, 4], options).err(),
            "the trajectory has [5, 4]",
        ),
        (
            files::read_trajectory(&full([1, 2, 4, 5], 9.0), None, options).err(),
            "has 5 coordinates",
        ),
        (
            files::read_trajectory(&full([1, 2, 4, 3], 9.0), None, options).err(),
            "spans 3 dimensions",
        ),
        (files::read_trajectory(&full([1, 2, 4, 2], 0.5), None, options).err(), "give it in cells"),
        (
            files::read_trajectory(&full([1, 2, 4, 2], 20.0), Some(16), options).err(),
            "--size must be from 40",
        ),
        (Scan::on_grid(holed).reconstruct(0.01, 1, |_| ()).err(), "without gaps"),
    ] {
        let error = error.expect(cause).to_string();
        assert!(error.contains(cause), "{error}");
    }
}
