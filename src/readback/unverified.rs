//! Results that hold only if a read from the device finds nothing wrong.
//!
//! An op launches all its work and gives an [`Unverified`]. Its plain form, its `try_` form and the
//! async twin of that are the three methods of [`Verify`].

use core::pin::Pin;

use argand_backends::Error;
use argand_backends::table::Table;

use super::{earlier_checks, wait};
use crate::check::or_panic;

/// A read that may find a fault in the input of an op.
pub(crate) struct Check {
    op: &'static str,
    table: &'static Table,
    outcome: Pin<Box<dyn Future<Output = Result<(), Error>> + Send>>,
}

impl Check {
    pub(crate) fn new(
        op: &'static str,
        table: &'static Table,
        outcome: impl Future<Output = Result<(), Error>> + Send + 'static,
    ) -> Self {
        Self { op, table, outcome: Box::pin(outcome) }
    }
}

/// A value, and the checks that it depends on. The first of them that fails gives the error.
#[must_use]
pub(crate) struct Unverified<T> {
    value: T,
    checks: Vec<Check>,
}

impl<T> Unverified<T> {
    pub(crate) fn new(value: T, checks: impl IntoIterator<Item = Check>) -> Self {
        Self { value, checks: checks.into_iter().collect() }
    }

    pub(crate) fn map<U>(self, change: impl FnOnce(T) -> U) -> Unverified<U> {
        Unverified { value: change(self.value), checks: self.checks }
    }
}

pub(crate) trait Verify<T> {
    /// Panics on a failure. Where it cannot wait, it leaves the checks for the next read to report.
    #[track_caller]
    fn verify_or_panic(self) -> T;

    /// Blocks until the checks are done.
    fn verify(self) -> Result<T, Error>;

    fn verify_async(self) -> impl Future<Output = Result<T, Error>> + Send;
}

impl<T: Send> Verify<T> for Result<Unverified<T>, Error> {
    fn verify_or_panic(self) -> T {
        match self {
            #[cfg(target_family = "wasm")]
            Ok(Unverified { value, checks }) if checks.iter().any(|one| !one.table.can_wait()) => {
                super::deferred::spawn(async {
                    for check in checks {
                        check.outcome.await?;
                    }
                    Ok(())
                });
                value
            }
            _ => or_panic(self.verify()),
        }
    }

    fn verify(self) -> Result<T, Error> {
        let Unverified { value, checks } = self?;
        checks.into_iter().try_for_each(|check| wait(check.op, check.table, check.outcome))?;
        Ok(value)
    }

    async fn verify_async(self) -> Result<T, Error> {
        let Unverified { value, checks } = self?;
        for check in checks {
            earlier_checks(check.table).await?;
            check.outcome.await?;
        }
        Ok(value)
    }
}
