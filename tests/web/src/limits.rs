//! Sizes that 32-bit addresses, or a browser's buffers, cannot take.

use burn_argand::{ComplexTensor, DispatchTable, Error, io};
use wasm_bindgen_test::wasm_bindgen_test;

use crate::on_each_device;
use crate::site::{Site, c};

on_each_device!(a_result_past_the_largest_buffer_is_refused);

async fn a_result_past_the_largest_buffer_is_refused(site: &Site) {
    assert!(DispatchTable::of(&site.device).unwrap().max_bytes() >= 128 << 20);
    // It would take exactly 2^32 bytes.
    let rows = ComplexTensor::<2>::full([1, 1 << 15], c(1.0, 0.0), site.options());
    let chosen = rows.try_select_async(0, site.ints(&[0; 1 << 14], [1 << 14])).await;
    assert!(matches!(chosen, Err(Error::BufferTooSmall { .. })));
}

/// Its elements would count as none.
#[wasm_bindgen_test]
#[should_panic(expected = "past the limit")]
fn a_broadcast_past_32_bits_is_refused() {
    let site = Site::flex();
    let _ = site.uniform(0, [1 << 16, 1]) * site.uniform(1, [1, 1 << 16]);
}

#[wasm_bindgen_test]
fn a_file_past_32_bits_is_refused() {
    let header = "{'descr': '<c8', 'fortran_order': False, 'shape': (65536, 65536)}\n";
    let file = [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes()].concat();
    assert!(io::read_npy_from_bytes(file).unwrap_err().to_string().contains("up to 1073741823"));
}
