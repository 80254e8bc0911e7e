//! Files that a page has as bytes. The layers' tests load their weights so too.

use burn_argand::io::{self, NpzFile};

use crate::on_each_device;
use crate::site::{EPSILON, Site, assert_near, c, values};

on_each_device!(arrays_load_from_bytes);

async fn arrays_load_from_bytes(site: &Site) {
    let expected: Vec<_> = (0..24).map(|at| f64::from(at) * c(1.0, -0.5) + 0.1).collect();
    let npy = include_bytes!("../../reference/files/fortran.npy");
    let mut npz =
        NpzFile::from_bytes(include_bytes!("../../reference/files/compressed.npz")).unwrap();
    for z in [io::load_npy_from_bytes::<3>(npy, site.options()), npz.load("be_c16", site.options())]
    {
        assert_near(&values(z.unwrap()).await, &expected, EPSILON, "the array");
    }
}
