//! Printing a dispatch table.

use core::fmt::{self, Display, Formatter};

use argand_ops::kernels::index::BUCKETED_SLOTS;
use argand_ops::plan::linalg::SMALL;
use argand_ops::plan::nufft::{CHUNK, CROWDED};
use burn_core::tensor::{DType, FloatDType};

use super::Table;
use super::profile::PRECISIONS;
use super::rules::{
    ADD, ASSIGN, BULK, CONTENDED, FFT, FOLD, GATHER, LARGE, LINALG, MAP, MATMUL, MAX_MIN, MODERATE,
    MUL, Rule, Rules, SPREAD, SizeClass, TINY, VECTOR, WIDE,
};
use crate::Strategy;

pub(super) struct Row {
    pub(super) primitive: &'static str,
    pub(super) precisions: Vec<FloatDType>,
    pub(super) size: SizeClass,
    pub(super) strategy: Strategy,
}

impl Table {
    pub(super) fn printed_rows(&self) -> Vec<Row> {
        let scatters = [&ASSIGN, &ADD, &MUL, &MAX_MIN].map(|rules| self.printed(rules));
        let others = [
            self.printed(&MAP),
            self.printed(&GATHER),
            self.printed(&FOLD),
            self.printed(&FFT),
            self.printed(&SPREAD),
            self.printed(&MATMUL),
            self.printed(&LINALG),
        ];
        others
            .into_iter()
            .chain(scatters)
            .flatten()
            .filter(|row| !row.precisions.is_empty())
            .collect()
    }

    fn printed<S: Copy + Into<Strategy>>(&self, rules: &Rules<S>) -> Vec<Row> {
        let row =
            |precisions, size, strategy| Row { primitive: rules.name, precisions, size, strategy };
        let of_rule = |rule: &Rule<S>| {
            let precisions = PRECISIONS.iter().copied().filter(|&one| self.allows(rule, one));
            row(precisions.collect(), rule.size, rule.strategy.into())
        };
        let host = self
            .runs_on_host()
            .then(|| row(PRECISIONS.to_vec(), SizeClass::Any, Strategy::HostLoop));
        self.rules(rules).iter().map(of_rule).chain(host).collect()
    }
}

impl Display for SizeClass {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "Dispatch table of {} (the first row that fits is used)", self.profile.name)?;
        write!(f, "{:<18}{:<21}{:<16}strategy", "primitive", "parts", "size")?;
        let rows = self.printed_rows();
        for row in &rows {
            let (primitive, parts) = (row.primitive, names(&row.precisions));
            write!(f, "\n{primitive:<18}{parts:<21}{:<16}{}", row.size, row.strategy)?;
        }
        let has = |size| rows.iter().any(|row| row.size == size);
        if has(SizeClass::Tiny) {
            write!(f, "\nTiny is up to {TINY} terms in a sum, or up to {TINY} x {TINY} results.")?;
        }
        if has(SizeClass::Vector) {
            write!(
                f,
                "\nVector is one row or column of results, from {VECTOR} terms on, or twice that if it is small."
            )?;
        }
        if has(SizeClass::Wide) {
            write!(f, "\nWide is from {WIDE} x {WIDE} results of {WIDE} terms.")?;
            write!(f, "\nModerate is wide, and up to {MODERATE} multiplications in all.")?;
        }
        if has(SizeClass::Large) {
            let (side, terms, work) = LARGE;
            write!(
                f,
                "\nLarge is from {side} x {side} results of {terms} terms, and {work} multiplications in all."
            )?;
        }
        if has(SizeClass::Small) {
            write!(f, "\nSmall is up to {SMALL} x {SMALL}.")?;
        }
        if has(SizeClass::Medium) {
            write!(f, "\nMedium is what one cube, or one core, can hold.")?;
        }
        if has(SizeClass::Uncontended) {
            let (total, load) = CONTENDED;
            write!(f, "\nUncontended is up to {total} updates in all, or up to {load} a slot.")?;
        }
        if has(SizeClass::Bulk) {
            let ((total, load), [fewest, most]) = (BULK, BUCKETED_SLOTS);
            write!(
                f,
                "\nBulk is uncontended, from {total} updates and {load} a slot, into {fewest} to {most} slots."
            )?;
        }
        if has(SizeClass::Uncrowded) {
            write!(
                f,
                "\nUncrowded is up to about {} points in a bin of the grid.",
                CHUNK * CROWDED
            )?;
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
