//! Elementwise expressions as plain data: what they mean, and their derivatives.
//!
//! Every value in an expression is complex. A real value has a zero imaginary part, and a truth
//! value is the real 1 or 0. Only inputs and outputs have a [`Kind`], which says how they are
//! stored.

mod derivative;
mod host;
mod program;
mod stages;

pub use host::{BLOCK, Block, Interpreter};

pub use program::{Kind, Node, Program, Value};
pub use stages::{MAX_COST, MAX_NODES, Stage};

pub use crate::scalar::op::Op;
