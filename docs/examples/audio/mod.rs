//! Sounds and their pictures, for the examples.

pub mod picture;
pub mod sound;
