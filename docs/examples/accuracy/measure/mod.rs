//! Measuring errors, for this example and for the tests.

pub mod format;
pub mod functions;
pub mod inputs;
pub mod oracle;
pub mod sweep;
