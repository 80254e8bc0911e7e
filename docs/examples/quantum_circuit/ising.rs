//! A closed Ising chain, and the circuit of Ho and Hsieh (2019) that reaches its ground state.

use core::f64::consts::PI;

use burn::module::{Module, Param};
use burn::optim::{AdamConfig, GradientsParams};
use burn::tensor::{Device, Tensor, TensorData};
use burn_argand::{Complex, ComplexTensor};

const LEARNING_RATE: f64 = 0.05;

/// `H = -sum(Z[i] Z[i + 1]) - field * sum(X[i])`, with the last spin coupled to the first.
#[derive(Clone, Copy)]
pub struct Chain {
    pub spins: usize,
    pub field: f64,
}

/// Each layer turns by one angle about the couplings, and by another about the field.
#[derive(Module, Debug)]
struct Circuit {
    angles: Param<Tensor<2>>,
}

impl Chain {
    /// By Pfeuty's solution (1970), in which the spins become free fermions.
    pub fn exact_energy(self) -> f64 {
        let momenta = (0..self.spins).map(|m| PI * (2 * m + 1) as f64 / self.spins as f64);
        -momenta.map(|k| (self.field - k.cos()).hypot(k.sin())).sum::<f64>()
    }

    /// Lowers the circuit's energy with Adam, reports it before each step, and returns the last one.
    pub fn descend(self, steps: usize, device: &Device, mut report: impl FnMut(usize, f64)) -> f64 {
        let device = &device.clone().autodiff();
        let (hamiltonian, couplings) = (self.hamiltonian(device), self.couplings(device));
        let energy = |circuit: &Circuit| {
            let state = self.state(circuit, &couplings);
            let operands = [state.clone().conj().into(), (&hamiltonian).into(), state.into()];
            ComplexTensor::<1>::einsum("i,ij,j->", operands).real()
        };
        let angles = Tensor::full([self.spins.div_ceil(2), 2], 0.2, device);
        let mut circuit = Circuit { angles: Param::from_tensor(angles) };
        let mut optimizer = AdamConfig::new().init();
        for step in 0..steps {
            let loss = energy(&circuit);
            report(step, loss.clone().into_scalar());
            let gradients = GradientsParams::from_grads(loss.backward(), &circuit);
            circuit = optimizer.step(LEARNING_RATE, circuit, gradients);
        }
        energy(&circuit).into_scalar()
    }

    /// The amplitudes that the circuit leaves, from all spins along the field.
    fn state(self, circuit: &Circuit, couplings: &Tensor<1>) -> ComplexTensor<1> {
        let (device, len) = (&couplings.device(), 1 << self.spins);
        let mut state = ComplexTensor::full([len], (len as f64).sqrt().recip(), device);
        for layer in circuit.angles.val().iter_dim(0) {
            let [along, across] = [0, 1].map(|at| layer.clone().narrow(1, at, 1));
            state *= ComplexTensor::from_phase(couplings.clone() * along.reshape([1]));
            let turn = ComplexTensor::from_phase(across);
            let gate = ComplexTensor::eye(2, device) * turn.clone().real()
                + pauli_x(device) * turn.imag() * Complex::new(0.0, 1.0);
            for qubit in 0..self.spins {
                let pairs = state.reshape([1 << qubit, 2, len >> (qubit + 1)]);
                state = gate.clone().unsqueeze().matmul(pairs).reshape([len]);
            }
        }
        state
    }

    /// `sum(Z[i] Z[i + 1])`, which is diagonal: the pairs that agree, less those that differ.
    fn couplings(self, device: &Device) -> Tensor<1> {
        let rotated = |bits: u32| bits >> 1 | (bits & 1) << (self.spins - 1);
        let sum = |bits: u32| self.spins as f32 - 2.0 * (bits ^ rotated(bits)).count_ones() as f32;
        Tensor::from_data(
            TensorData::new((0..1 << self.spins).map(sum).collect(), [1 << self.spins]),
            device,
        )
    }

    fn hamiltonian(self, device: &Device) -> ComplexTensor<2> {
        let eye = |qubits: usize| ComplexTensor::eye(1 << qubits, device);
        let mut hamiltonian = -eye(self.spins) * self.couplings(device).unsqueeze();
        for qubit in 0..self.spins {
            let flip = eye(qubit).kron(pauli_x(device)).kron(eye(self.spins - 1 - qubit));
            hamiltonian = (hamiltonian - flip * self.field).eval();
        }
        hamiltonian
    }
}

fn pauli_x(device: &Device) -> ComplexTensor<2> {
    ComplexTensor::from_real(Tensor::from_data([[0.0, 1.0], [1.0, 0.0]], device))
}
