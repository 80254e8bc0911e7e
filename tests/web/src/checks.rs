//! Ops that read from the device to check their input, where nothing may wait for it.

use burn::tensor::Tensor;
use burn_argand::{
    ComplexTensor, Error, Nufft, NufftOptions, PreparedIndex, StftOptions, Update, linalg,
};
use wasm_bindgen_test::wasm_bindgen_test;

use crate::on_each_device;
use crate::site::{Site, assert_equal, c, values};

on_each_device!(async_reads, async_twins_name_the_fault);

fn three(site: &Site) -> ComplexTensor<1> {
    site.vector(&[c(1.0, 2.0), c(3.0, 4.0), c(-5.0, 6.0)])
}

async fn async_reads(site: &Site) {
    let z = three(site);
    assert_eq!(z.clone().sum().into_scalar_async::<f64>().await, Ok(c(-1.0, 12.0)));
    assert_eq!(z.clone().all_close_async(&z + 1, None, None).await, Ok(false));
    let chosen = z.clone().mask_select_async(z.real().greater_elem(0)).await.unwrap();
    assert_equal(&values(chosen).await, &[c(1.0, 2.0), c(3.0, 4.0)]);
}

async fn async_twins_name_the_fault(site: &Site) {
    let bad = three(site).try_gather_async(0, site.ints(&[0, 3], [2])).await;
    assert!(matches!(bad, Err(Error::IndexOutOfRange { index: 3, bound: 3, .. })));
    let good = three(site).try_gather_async(0, site.ints(&[2], [1])).await.unwrap();
    assert_equal(&values(good).await, &[c(-5.0, 6.0)]);

    let ones = ComplexTensor::<2>::ones([2, 2], site.options());
    assert!(matches!(linalg::try_inverse_async(ones).await, Err(Error::Singular { .. })));
}

#[wasm_bindgen_test]
fn flex_blocks_as_anywhere() {
    let site = Site::flex();
    assert_eq!(three(&site).sum().into_scalar::<f64>(), c(-1.0, 12.0));
    assert!(matches!(
        three(&site).try_gather(0, site.ints(&[3], [1])),
        Err(Error::IndexOutOfRange { .. })
    ));
}

#[wasm_bindgen_test]
async fn blocking_forms_are_refused() {
    let site = Site::webgpu().await;
    let refusals = [
        three(&site).try_into_data().err(),
        three(&site).try_gather(0, site.ints(&[0], [1])).err(),
        linalg::try_inverse(ComplexTensor::eye(2, site.options())).err(),
    ];
    assert!(refusals.iter().all(|error| matches!(error, Some(Error::CannotWait { .. }))));
    assert!(three(&site).to_string().contains("to_data_async"));
}

/// The next read, of whatever tensor, gives the error. The one after it succeeds.
async fn next_error(site: &Site) -> Error {
    let error = three(site).into_data_async().await.unwrap_err();
    assert_eq!(values(three(site)).await.len(), 3);
    error
}

#[wasm_bindgen_test]
async fn a_bad_index_is_never_silent() {
    type Op = fn(&Site, i32) -> ComplexTensor<1>;
    let ops: [Op; 6] = [
        |site, at| three(site).gather(0, site.ints(&[0, at], [2])),
        |site, at| three(site).take(0, site.ints(&[0, at], [2])),
        |site, at| three(site).scatter(0, site.ints(&[0, at, 0], [3]), three(site), Update::Add),
        |site, at| three(site).gather_nd(site.ints(&[0, at], [2, 1])),
        |site, at| three(site).scatter_nd(site.ints(&[0, at, 0], [3, 1]), three(site), Update::Mul),
        |site, at| three(site).select(0, &PreparedIndex::new(site.ints(&[0, at], [2]), 3)),
    ];
    let site = Site::webgpu().await;
    for op in ops {
        assert!(values(op(&site, 2)).await.iter().all(|z| z.is_finite()));
        for index in [-1, 3] {
            let by_burn = op(&site, index).real().into_data_async().await.unwrap();
            assert!(by_burn.iter::<f32>().all(f32::is_nan));
            let error = next_error(&site).await;
            assert!(
                matches!(error, Error::IndexOutOfRange { index: at, .. } if at == index.into())
            );
        }
    }
}

#[wasm_bindgen_test]
async fn the_first_of_several_faults_is_reported() {
    let site = Site::webgpu().await;
    for index in [0, 7, 1, 8] {
        drop(three(&site).gather(0, site.ints(&[index], [1])));
    }
    assert!(matches!(next_error(&site).await, Error::IndexOutOfRange { index: 7, .. }));
}

#[wasm_bindgen_test]
async fn windows_and_points_are_checked_later() {
    let site = Site::webgpu().await;
    let (frames, zeros) = (site.uniform(0, [3, 3]), Tensor::zeros([4], &site.device));
    let _: Tensor<1> = frames.istft(zeros, StftOptions::new(4));
    assert!(matches!(next_error(&site).await, Error::WindowNotInvertible { .. }));

    let points = Tensor::from_floats([[0.0, f32::NAN]], &site.device);
    drop(Nufft::new(points, [4], NufftOptions::default()));
    assert!(matches!(next_error(&site).await, Error::PointNotFinite { index: 1, .. }));
}
