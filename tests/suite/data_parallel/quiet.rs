//! A renderer that prints nothing. Burn's own prints a line for every batch.

use burn::train::logger::{EvaluationProgressLogger, TrainingProgressLogger};
use burn::train::metric::MetricDefinition;
use burn::train::renderer::{
    EvaluationName, MetricState, MetricsRenderer, MetricsRendererEvaluation,
    MetricsRendererTraining,
};

pub struct Quiet;

macro_rules! ignore {
    ($($trait:ident { $($method:ident($($argument:ty),*))* })*) => {
        $(impl $trait for Quiet { $(fn $method(&mut self, $(_: $argument),*) {})* })*
    };
}

ignore! {
    MetricsRenderer { manual_close() register_metric(MetricDefinition) }
    MetricsRendererTraining { update_train(MetricState) update_valid(MetricState) }
    MetricsRendererEvaluation { update_test(EvaluationName, MetricState) }
    TrainingProgressLogger {
        start(usize, usize, Option<usize>, Option<&str>) update_epoch(usize) end()
        start_split(&str, usize) update_split(usize) end_split() log_event_training(String)
    }
    EvaluationProgressLogger {
        start_global_progress(usize) end_global_progress() log_event_evaluation(String)
        start_test(&str, usize) update_test_progress(usize) end_test()
    }
}
