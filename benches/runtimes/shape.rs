//! Joins, rolls and centred transforms, on the images of an MRI scanner's coils.

use burn::tensor::Device;
use burn_argand::ComplexTensor;

use super::work::{Call, Setting, Work, random, work};

type Images = ComplexTensor<3>;

pub const SHAPE: &[Work] = work! {
    "images_cat", |s| 2 * elements(s) => on_images(|z| Images::cat(z.split_with_sizes(vec![101, 283], 2), 2));
    "images_roll", |s| 2 * elements(s) => on_images(|z| z.roll_dim(101, 2));
    "images_fftshift", |s| 2 * elements(s) => on_images(|z| z.fftshift(&[1, 2]));
    "images_fft2", |s| 2 * elements(s) => on_images(Images::fft2);
    "images_fft2_centred", |s| 2 * elements(s) => on_images(|z| z.ifftshift(&[1, 2]).fft2().fftshift(&[1, 2]));
};

/// A CPU's 2^22 elements give eight coils.
fn shape(setting: Setting) -> [usize; 3] {
    [(setting.elements >> 19).max(1), 320, 384]
}

fn elements(setting: Setting) -> usize {
    shape(setting).iter().product()
}

fn on_images(device: &Device, setting: Setting, op: fn(Images) -> Images) -> Call {
    let images = random(device, setting, shape(setting));
    Box::new(move || Box::new(op(images.clone()).eval()))
}
