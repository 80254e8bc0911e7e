//! Prints a device's dispatch table, then shows arithmetic, a colliding scatter and a gradient.

mod devices;

use anyhow::Result;
use burn::tensor::Tensor;
use burn_argand::{Complex, ComplexTensor, DispatchTable, Update};
use clap::Parser;

use devices::Runtime;

/// A tour of complex tensors.
#[derive(Parser)]
struct Args {
    /// Where to run [default: a real GPU if there is one, else the CPU]
    #[arg(long)]
    device: Option<Runtime>,
}

fn main() -> Result<()> {
    let (_, device) = Runtime::open_all(Args::parse().device.as_slice())?.remove(0);
    println!("{}", DispatchTable::of(&device)?);
    let c = Complex::<f32>::new;

    let z = ComplexTensor::<1>::from_data([c(1.0, 2.0), c(3.0, -4.0), c(1.0, 1.0)], &device);
    println!("\nz = {z}");
    let fused = (z.clone() * z.clone().conj() / 10 + c(0.0, 1.0)).exp();
    println!("\nexp(z * conj(z) / 10 + i), as one kernel = {fused:.4}");

    let huge = ComplexTensor::<1>::from_data([c(3e30, 4e30)], &device);
    let modulus: f32 = huge.abs().into_scalar();
    println!("\nabs(3e30+4e30i), whose square would overflow = {modulus:.3e}");

    let slots = ComplexTensor::<1>::ones([2], &device);
    let indices = Tensor::from_data([0, 0, 0], &device);
    let products = slots.scatter(0, indices, z.clone(), Update::Mul);
    println!("\nall of z multiplied into the first of two slots = {products}");

    let z = z.autodiff().require_grad();
    let loss = (z.clone() * z.clone().conj()).real().sum_dim(0);
    let gradient = z.grad(&loss.backward()).expect("z requires a gradient");
    println!("\nthe gradient of sum(|z|^2), which is 2z = {gradient}");
    Ok(())
}
