//! Printing a dispatch table.

use core::fmt::{self, Display, Formatter};

use burn_core::tensor::{DType, FloatDType};

use super::rules::{CROWDED, LARGE, PRECISIONS, Size, TINY, VECTOR};
use super::{Primitive, Strategy, Table};

impl Display for Strategy {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Vectors => "vectors",
            Self::Teams => "teams",
            Self::LookBack => "look-back",
            Self::Chunks => "chunks",
            Self::HostLoop => "host loop",
            Self::AtomicParts => "atomic parts",
            Self::AtomicWord => "atomic word",
            Self::AtomicCopies => "atomic copies",
            Self::LinkedLists => "linked lists",
            Self::CoreCopies => "core copies",
            Self::SortedSegments => "sorted segments",
            Self::Registers => "registers",
            Self::Tiles => "tiles",
            Self::TensorCores => "tensor cores",
            Self::Panels => "panels",
        })
    }
}

impl Display for Primitive {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Map => "map",
            Self::Gather => "gather",
            Self::Fold => "reduce, scan",
            Self::Fft => "fft",
            Self::Matmul => "matmul",
            Self::Solve => "solve",
            Self::Assign => "scatter assign",
            Self::Add => "scatter add",
            Self::Mul => "scatter mul",
            Self::MaxMin => "scatter max, min",
        })
    }
}

impl Display for Size {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "Dispatch table of {} (the first row that fits is used)", self.profile.name)?;
        write!(f, "{:<18}{:<21}{:<16}strategy", "primitive", "parts", "size")?;
        for row in &self.rows {
            let (primitive, parts) = (row.primitive, names(&row.precisions));
            write!(f, "\n{primitive:<18}{parts:<21}{:<16}{}", row.size, row.strategy)?;
        }
        let has = |size| self.rows.iter().any(|row| row.size == size);
        if has(Size::Tiny) {
            write!(f, "\nTiny is up to {TINY} terms in a sum, or up to {TINY} x {TINY} results.")?;
        }
        if has(Size::Vector) {
            write!(f, "\nVector is one row or column of results, from {VECTOR} terms on.")?;
        }
        if has(Size::Large) {
            let (side, terms, work) = LARGE;
            write!(
                f,
                "\nLarge is from {side} x {side} results of {terms} terms, and {work} multiplications in all."
            )?;
        }
        if has(Size::Uncrowded) {
            let (total, load) = CROWDED;
            write!(f, "\nUncrowded is up to {total} updates in all, or up to {load} a slot.")?;
        }
        let mut missing = PRECISIONS.to_vec();
        missing.retain(|&precision| !self.supports(precision));
        if !missing.is_empty() {
            write!(f, "\nNo rows for {}.", names(&missing))?;
        }
        Ok(())
    }
}

fn names(precisions: &[FloatDType]) -> String {
    let names: Vec<_> = precisions.iter().map(|&precision| DType::from(precision).name()).collect();
    names.join(", ")
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Table").field(&self.name()).finish()
    }
}
