//! Printing a dispatch table.

use core::fmt::{self, Display, Formatter};

use burn_core::tensor::{DType, FloatDType};

use super::rules::PRECISIONS;
use super::{DispatchTable, Primitive, Strategy};

impl Display for Strategy {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Vectors => "vectors",
            Self::Chunks => "chunks",
            Self::HostLoop => "host loop",
            Self::AtomicParts => "atomic parts",
            Self::AtomicWord => "atomic word",
            Self::SortedSegments => "sorted segments",
        })
    }
}

impl Display for DispatchTable {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "Dispatch table of {} (the first row that fits is used)", self.profile.name)?;
        write!(f, "{:<18}{:<21}{:<16}strategy", "primitive", "parts", "updates a slot")?;
        for row in &self.rows {
            let primitive = match row.primitive {
                Primitive::Map => "map",
                Primitive::Gather => "gather",
                Primitive::Assign => "scatter assign",
                Primitive::Add => "scatter add",
                Primitive::Mul => "scatter mul",
                Primitive::MaxMin => "scatter max, min",
            };
            let load = match (row.primitive, row.max_load) {
                (Primitive::Map | Primitive::Gather, _) => String::new(),
                (_, Some(load)) => format!("up to {load}"),
                (_, None) => "any".into(),
            };
            write!(f, "\n{primitive:<18}{:<21}{load:<16}{}", names(&row.precisions), row.strategy)?;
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
