//! Tests that run in a browser, on Flex and on WebGPU within its baseline limits. `tests/browser` runs them.
#![cfg(all(test, target_family = "wasm"))]

mod checks;
mod double_slit;
mod files;
mod fixtures;
mod layers;
mod limits;
mod random;
#[path = "../../suite/reference.rs"]
mod reference;
mod regimes;
mod site;

use layers::Tests;

wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);

/// Makes a test on each device from each async function of a [`site::Site`].
#[macro_export]
macro_rules! on_each_device {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            #[wasm_bindgen_test::wasm_bindgen_test]
            async fn flex() {
                super::$test(&$crate::site::Site::flex()).await;
            }

            #[wasm_bindgen_test::wasm_bindgen_test]
            async fn webgpu() {
                super::$test(&$crate::site::Site::webgpu().await).await;
            }
        }
    )+};
}
