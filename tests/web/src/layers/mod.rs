//! Ten steps of training for each layer, against PyTorch's on the same weights.

mod comparison;
#[path = "../../../suite/layers/fixture.rs"]
mod fixture;
#[path = "../../../suite/layers/pytorch.rs"]
mod pytorch;

use core::pin::Pin;

use wasm_bindgen_test::console_log;

use crate::on_each_device;
use crate::site::Site;

on_each_device!(training);

type Test = Box<dyn Fn(&Site) -> Pin<Box<dyn Future<Output = ()> + '_>>>;

/// What the suite's list of layers is added to.
pub type Tests = Vec<(&'static str, Test)>;

async fn training(site: &Site) {
    let mut tests = Tests::new();
    pytorch::add(&mut tests);
    for (name, test) in tests {
        console_log!("{name}");
        test(site).await;
    }
}
