//! Random values, whose seed the browser gives.

use burn_argand::ComplexTensor;

use crate::on_each_device;
use crate::site::Site;

on_each_device!(normal_values_have_unit_power);

async fn normal_values_have_unit_power(site: &Site) {
    let z = ComplexTensor::<1>::random_normal([10_000], &site.device);
    let power = (&z * z.clone().conj()).mean().into_scalar_async::<f64>().await.unwrap();
    // That is ten standard deviations.
    assert!((power.re - 1.0).abs() < 0.1, "{power}");
}
