//! ComplEx (Trouillon et al., 2016), with the reversed relations and the N3 penalty of Lacroix et
//! al. (2018).

use burn::module::Module;
use burn::optim::{AdamConfig, GradientsParams};
use burn::tensor::activation::log_softmax;
use burn::tensor::{Device, Distribution, Int, Tensor, TensorData};
use burn_argand::{ComplexParam, ComplexTensor, GatherOptions, RealTensorExt};
use indicatif::ProgressBar;
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;

use super::graph::{Graph, Triple};

const BATCH: usize = 256;
const DEVIATION: f64 = 0.07;
const LEARNING_RATE: f64 = 0.01;
const PENALTY: f64 = 0.005;

/// Scores a triple as `real(sum(head * relation * conj(tail)))`.
#[derive(Module, Debug)]
pub struct ComplEx {
    entities: ComplexParam<2>,
    relations: ComplexParam<2>,
}

/// The options of training.
#[derive(clap::Args)]
pub struct Training {
    /// The length of an embedding
    #[arg(long, default_value = "128")]
    pub rank: core::num::NonZeroUsize,
    /// Passes over the training triples
    #[arg(long, default_value_t = 30)]
    pub epochs: usize,
    /// Seeds the weights and the order of the batches
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
}

impl ComplEx {
    pub fn new(entities: usize, relations: usize, rank: usize, device: &Device) -> Self {
        let embeddings = |count| {
            let normal = Distribution::Normal(0.0, DEVIATION);
            ComplexParam::from_tensor(ComplexTensor::random([count, rank], normal, device))
        };
        Self { entities: embeddings(entities), relations: embeddings(relations) }
    }

    /// Trains with Adam, and reports each epoch's mean loss.
    pub fn fit(
        graph: &Graph,
        training: &Training,
        device: &Device,
        progress: &ProgressBar,
        mut report: impl FnMut(usize, f32),
    ) -> Self {
        let device = &device.clone().autodiff();
        device.seed(training.seed);
        let mut model = Self::new(graph.entities, graph.relations, training.rank.get(), device);
        let mut optimizer = AdamConfig::new().with_epsilon(1e-8).init();

        let mut rng = StdRng::seed_from_u64(training.seed);
        let mut facts = graph.train.clone();
        let batches = facts.len().div_ceil(BATCH);
        progress.set_length((training.epochs * batches) as u64);
        for epoch in 1..=training.epochs {
            facts.shuffle(&mut rng);
            let mut total = Tensor::<1>::zeros([1], device).inner();
            for batch in facts.chunks(BATCH) {
                let loss = model.loss(batch);
                let gradients = GradientsParams::from_grads(loss.backward(), &model);
                model = optimizer.step(LEARNING_RATE, model, gradients);
                total = total + loss.inner();
                progress.inc(1);
            }
            report(epoch, total.into_scalar::<f32>() / batches as f32);
        }
        model.valid()
    }

    /// The mean reciprocal filtered rank of the facts' tails.
    pub fn filtered_mrr(&self, graph: &Graph, facts: &[Triple]) -> f64 {
        let mut sum = 0.0;
        for batch in facts.chunks(BATCH) {
            let (heads, relations) = self.queries(batch);
            let scores: Vec<f32> = self.scores(heads * relations).into_data().iter().collect();
            for (&fact, scores) in batch.iter().zip(scores.chunks(graph.entities)) {
                sum += 1.0 / graph.filtered_rank(fact, scores) as f64;
            }
        }
        sum / facts.len() as f64
    }

    /// Cross-entropy over all tails, plus the cubed moduli of the three embeddings.
    pub fn loss(&self, batch: &[Triple]) -> Tensor<1> {
        let (heads, relations) = self.queries(batch);
        let answers = self.column(batch, |fact| fact.tail);
        let tails = look_up(&self.entities, answers.clone());

        let scores = self.scores(heads.clone() * relations.clone());
        let likelihood = log_softmax(scores, 1).gather(1, answers.unsqueeze_dim(1));
        // As complex values, the cubes are computed inside their sum.
        let cubed = |embedding: ComplexTensor<2>| embedding.abs().complex().powi_scalar(3);
        let penalty = (cubed(heads) + cubed(relations) + cubed(tails)).sum_dim(1) * PENALTY;
        (penalty - likelihood).mean().real()
    }

    /// The score of every entity as the tail of each query.
    fn scores(&self, queries: ComplexTensor<2>) -> Tensor<2> {
        queries.real_of_matmul(self.entities.val().adjoint())
    }

    fn queries(&self, batch: &[Triple]) -> (ComplexTensor<2>, ComplexTensor<2>) {
        (
            look_up(&self.entities, self.column(batch, |fact| fact.head)),
            look_up(&self.relations, self.column(batch, |fact| fact.relation)),
        )
    }

    fn column(&self, batch: &[Triple], field: fn(&Triple) -> usize) -> Tensor<1, Int> {
        let numbers = batch.iter().map(|fact| field(fact) as i64).collect();
        Tensor::from_data(TensorData::new(numbers, [batch.len()]), &self.entities.val().device())
    }
}

/// The graph made these numbers, so the device need not be asked whether they are in range.
fn look_up(embeddings: &ComplexParam<2>, numbers: Tensor<1, Int>) -> ComplexTensor<2> {
    embeddings.val().select_with(0, numbers, GatherOptions::new().unchecked())
}
