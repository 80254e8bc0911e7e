//! A chain of spins as a matrix product state, and its evolution by TEBD (Vidal, 2004).
//!
//! Every site is padded to the same bond dimension, so that all the gates of a layer are one batch.

use burn::tensor::{DType, Device, Tensor, s};
use burn_argand::ComplexTensor;
use burn_argand::linalg::{self, MatrixNorm, SvdOptions};

/// Two-site gates, `[bonds, 4, 4]`, for a step of the second-order Trotter formula.
pub struct Gates {
    pub half: ComplexTensor<3>,
    pub whole: ComplexTensor<3>,
}

#[derive(Clone)]
pub struct Mps {
    /// `[sites, left, spin, right]`. Each is an isometry from its left index.
    pub sites: ComplexTensor<4>,
    /// The Schmidt values to the left of each site, `[sites, left, 1, 1]`.
    weights: ComplexTensor<4>,
}

impl Mps {
    /// Every spin along x.
    pub fn polarised(sites: usize, bond: usize, options: (&Device, DType)) -> Self {
        let first = |shape| ComplexTensor::<4>::ones(shape, options);
        let spin = first([sites, 1, 2, 1]) * 0.5f64.sqrt();
        let corner = s![.., ..1, .., ..1];
        Self {
            sites: ComplexTensor::zeros([sites, bond, 2, bond], options).slice_assign(corner, spin),
            weights: ComplexTensor::zeros([sites, bond, 1, 1], options)
                .slice_assign(corner, first([sites, 1, 1, 1])),
        }
    }

    pub fn step(self, gates: &Gates) -> Self {
        self.layer(&gates.half, 0).layer(&gates.whole, 1).layer(&gates.half, 0)
    }

    /// Applies the gates of every other bond from the `first` on, and keeps the largest Schmidt values.
    fn layer(self, gates: &ComplexTensor<3>, first: usize) -> Self {
        let [sites, bond, _, _] = self.sites.dims();
        let (lefts, rights) = (s![first..sites - 1; 2], s![first + 1..sites; 2]);
        let pairs = (sites - first) / 2;
        let left = self.sites.clone().slice(lefts).reshape([pairs, 2 * bond, bond]);
        let right = self.sites.clone().slice(rights).reshape([pairs, bond, 2 * bond]);
        let joined = left.matmul(right).reshape([pairs, bond, 4, bond]);
        let evolved = gates.clone().slice(lefts).unsqueeze_dim::<4>(1).matmul(joined);

        let sides = [pairs, 2 * bond, 2 * bond];
        let weighted = (evolved.clone() * self.weights.clone().slice(lefts)).reshape(sides);
        let (_, values, vh) = linalg::svd_with(weighted, SvdOptions::new().largest(bond));
        let values = ComplexTensor::from_real(values);
        let norm = linalg::matrix_norm(values.clone(), MatrixNorm::Frobenius);
        // Projecting gives the left site without dividing by small weights (Hastings, 2009).
        let left = evolved.reshape(sides).matmul(vh.clone().adjoint()) / norm.clone();
        let site = [pairs, bond, 2, bond];
        Self {
            sites: self
                .sites
                .slice_assign(lefts, left.reshape(site))
                .slice_assign(rights, vh.reshape(site)),
            weights: self
                .weights
                .slice_assign(rights, (values / norm).reshape([pairs, bond, 1, 1])),
        }
    }

    /// The von Neumann entropy across each bond.
    pub fn entropies(&self) -> Tensor<1> {
        let [sites, bond, _, _] = self.weights.dims();
        let squares =
            (self.weights.clone().slice(s![1..]).powi_scalar(2) + 1e-30).reshape([sites - 1, bond]);
        (-squares.clone() * squares.log()).sum_dim(1).reshape([sites - 1]).real()
    }
}
