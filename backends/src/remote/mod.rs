//! Calls on Burn's remote backend.

mod client;
mod server;

pub use server::{ServerBackend, register_ops};
