//! Code that must not compile. `tests/run` looks for each `// says` among the compiler's messages.

use burn::tensor::{Bool, Tensor};
use burn_argand::{ComplexTensor, ConvolveMode};

fn operands(x: ComplexTensor<3>, y: ComplexTensor<1>, mask: Tensor<3, Bool>) {
    // says `ComplexTensor<1>` cannot be an operand beside a complex tensor of rank 3
    let _ = x.clone() * y.clone();
    // says Bool>` cannot be an operand beside a complex tensor of rank 3
    let _ = &x * mask.clone();
    // says `ComplexTensor<1>` is not a complex or float tensor of rank 3
    let _ = x.clone().fft_convolve(y, &[2], ConvolveMode::Full);
    // says `ComplexTensor<3>` is not a number on the host
    let _ = x.clone().mask_fill(mask, x);
}
