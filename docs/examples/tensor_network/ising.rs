//! The open Ising chain in a transverse field, `H = -sum z z - field * sum x`.

use burn::tensor::{DType, Device, s};
use burn_argand::{ComplexTensor, linalg};
use num_complex::Complex64;

use super::mps::{Gates, Mps};

/// The steps of imaginary time, and how many are taken of each. The error of a step falls with its
/// length, but so does the progress.
pub const COOLING: [(f64, usize); 2] = [(0.1, 40), (0.025, 20)];

#[derive(Clone, Copy)]
pub struct Chain {
    pub sites: usize,
    pub field: f64,
}

impl Chain {
    /// `exp(-time * h)` for the term `h` of each bond, which shares the field on a site with its neighbour.
    pub fn gates(&self, time: Complex64, options: (&Device, DType)) -> Gates {
        let element = |at: usize| {
            let (bond, row, column) = (at / 16, at / 4 % 4, at % 4);
            let share = |is_end: bool| if is_end { self.field } else { self.field / 2.0 };
            Complex64::from(match row ^ column {
                0 if row == 0 || row == 3 => 1.0,
                0 => -1.0,
                1 => share(bond + 2 == self.sites),
                2 => share(bond == 0),
                _ => 0.0,
            })
        };
        let values: Vec<_> = (0..16 * (self.sites - 1)).map(element).collect();
        let negated =
            ComplexTensor::<1>::from_data(&values[..], options).reshape([self.sites - 1, 4, 4]);
        Gates {
            half: linalg::expm(negated.clone() * (time / 2.0)),
            whole: linalg::expm(negated * time),
        }
    }

    /// Cools the chain by evolution in imaginary time. The longer it may `linger` on each kind of step, the
    /// smaller a gap it resolves.
    pub fn ground_state(
        &self,
        bond: usize,
        linger: usize,
        options: (&Device, DType),
        on_step: impl Fn(),
    ) -> Mps {
        let mut state = Mps::polarised(self.sites, bond, options);
        for (time, steps) in COOLING {
            let gates = self.gates(time.into(), options);
            for _ in 0..steps * linger {
                state = state.step(&gates);
                on_step();
            }
        }
        state
    }

    /// Contracts the whole network from the left, so it holds although imaginary time bends the isometries.
    pub fn energy(&self, state: &Mps) -> f64 {
        let [_, bond, _, _] = state.sites.dims();
        let options = (&state.sites.device(), state.sites.dtype());
        let zeros = || ComplexTensor::<2>::zeros([bond, bond], options);
        // The part of the network so far: bare, with z on its last site, and with all terms of H.
        let mut bare = zeros().slice_assign(s![..1, ..1], ComplexTensor::ones([1, 1], options));
        let (mut with_z, mut with_terms) = (zeros(), zeros());
        for site in 0..self.sites {
            let [up, down] = [0, 1].map(|spin| {
                state.sites.clone().slice(s![site, .., spin, ..]).reshape([bond, bond])
            });
            let through =
                |bra: &ComplexTensor<2>, so_far: &ComplexTensor<2>, ket: &ComplexTensor<2>| {
                    bra.clone().adjoint().matmul(so_far.clone()).matmul(ket.clone())
                };
            let one = |so_far| through(&up, so_far, &up) + through(&down, so_far, &down);
            let z = |so_far| through(&up, so_far, &up) - through(&down, so_far, &down);
            let x = through(&up, &bare, &down) + through(&down, &bare, &up);
            let next = [one(&bare), z(&bare), one(&with_terms) - z(&with_z) - x * self.field];
            [bare, with_z, with_terms] = next.map(ComplexTensor::eval);
        }
        let trace = |z: ComplexTensor<2>| z.tril(0).triu(0).sum().into_scalar::<f64>().re;
        trace(with_terms) / trace(bare)
    }

    /// The free fermions of the chain (Pfeuty, 1970) have for energies the positive eigenvalues of a tridiagonal
    /// matrix, in which the field and the coupling alternate. Bisection on Sturm's count finds each.
    pub fn exact_energy(&self) -> f64 {
        let count_below = |x: f64| {
            let couplings = [self.field, 1.0].into_iter().cycle().take(2 * self.sites - 1);
            let pivots = couplings.scan(-x, |pivot, coupling| {
                *pivot = -x - coupling * coupling / *pivot;
                Some(*pivot)
            });
            1 + pivots.filter(|&pivot| pivot < 0.0).count()
        };
        let mode = |at: usize| {
            let halve = |(low, high): (f64, f64), _| match low.midpoint(high) {
                middle if count_below(middle) > self.sites + at => (low, middle),
                middle => (middle, high),
            };
            (0..60).fold((0.0, self.field + 1.0), halve).0
        };
        -(0..self.sites).map(mode).sum::<f64>()
    }
}
