//! Bad input to products and solves: each message names the op and the cause.

use burn::tensor::{DType, Tensor};
use burn_argand::{ComplexTensor, MatmulOptions, MatmulTensorExt, Strategy, linalg};

use crate::misuse::assert_panics;
use crate::site::Site;
use crate::{Tests, add};

pub fn add(tests: &mut Tests) {
    if tests.site.dtype == DType::F32 {
        add!(tests, shapes, equations);
    }
}

fn ones<const D: usize>(site: &Site, shape: [usize; D]) -> ComplexTensor<D> {
    ComplexTensor::<D>::ones([1; D], site.options()).expand(shape)
}

fn shapes(site: &Site) {
    let (v, z, batch) =
        (|len| ones(site, [len]), |shape| ones::<2>(site, shape), |shape| ones::<3>(site, shape));
    let x = Tensor::<2>::ones([2, 1], site.options());
    assert_panics(
        || z([2, 3]).matmul(z([4, 5])),
        &["matmul", "[2, 3] has the length 3", "[4, 5] has 4"],
    );
    assert_panics(|| x.matmul_complex(z([4, 5])), &["matmul_complex", "length 1", "has 4"]);
    assert_panics(|| v(3).matmul(v(3)), &["matmul", "fewer than two axes"]);
    assert_panics(
        || batch([2, 1, 1]).matmul(batch([3, 1, 1])),
        &["matmul", "[2] and [3]", "broadcast"],
    );
    assert_panics(|| z([1 << 30, 1]).matmul(z([1, 1 << 30])), &["matmul", "limit"]);
    assert_panics(|| z([1 << 30, 1 << 9]).kron(z([1 << 39, 1])), &["kron", "limit"]);
    let sorted = MatmulOptions::new().strategy(Strategy::SortedSegments);
    assert_panics(
        || z([2, 2]).matmul_with(z([2, 2]), sorted),
        &["matmul", "no row", "sorted segments"],
    );
    if site.table.supports(DType::F16.into()) {
        assert_panics(|| z([2, 2]).matmul(z([2, 2]).cast(DType::F16)), &["matmul", "f32 and f16"]);
    }

    assert_panics(|| linalg::matvec(z([2, 3]), v(2)), &["matvec", "length 3", "has 2"]);
    assert_panics(|| linalg::matvec(z([2, 3]), z([3, 1])), &["matvec", "[] and [3]"]);
    assert_panics(|| linalg::outer::<1, 3>(v(2), v(3)), &["outer", "[2, 3]", "not 3"]);
    assert_panics(
        || z([2, 3]).tensordot::<1, 1>(v(2), &[1], &[0]),
        &["tensordot", "length 3", "has 2"],
    );
    assert_panics(|| z([2, 3]).tensordot::<1, 1>(v(2), &[0, 1], &[0]), &["tensordot", "pair up"]);
    assert_panics(|| z([2, 3]).tensordot::<1, 2>(v(2), &[0], &[0]), &["tensordot", "[3]", "not 2"]);

    assert_panics(|| linalg::solve(z([3, 3]), v(2)), &["solve", "length 3", "has 2"]);
    assert_panics(|| linalg::solve(batch([2, 3, 3]), v(3)), &["solve", "[2] and []"]);
    assert_panics(|| linalg::solve(z([3, 3]), batch([2, 3, 1])), &["solve", "[] and [2]"]);
}

fn equations(site: &Site) {
    let refuses = |equation: &str, words: &[&str]| {
        let operands = [ones(site, [2, 3]).into(), ones(site, [4, 5]).into()];
        assert_panics(
            || ComplexTensor::<2>::einsum(equation, operands),
            &[&["einsum"], words].concat(),
        );
    };
    refuses("ij,jk->ik", &["label 'j'", "size 3 in operand 0", "4 in operand 1"]);
    refuses("ij,KK->ij", &["label 'K'", "operand 1", "sizes 4 and 5"]);
    refuses("...i,...k->ik", &["axis -1 of '...'", "size 2", "4 in operand 1"]);
    refuses("ij,kl->iz", &["subscript z", "does not appear"]);
    refuses("ij,kl->ii", &["subscript i", "more than once"]);
    refuses("ij,k1", &["'1'", "byte 4"]);
    refuses("ij", &["names 1 operands", "2 were given"]);
    refuses("ij,klm", &["3 labels", "operand 1", "[4, 5]"]);
    refuses("ij,->ij", &["0 labels", "operand 1", "[4, 5]"]);
    refuses("ij,kl->ijk", &["[2, 3, 4]", "not 2"]);
    assert_panics(|| ComplexTensor::<1>::einsum("", []), &["einsum", "0 were given"]);
}
