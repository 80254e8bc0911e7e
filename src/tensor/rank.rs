//! Letting the compiler infer a rank that is one more, or one less, than another.

/// A rank, as a type.
#[derive(Clone, Copy, Debug)]
pub struct Rank<const D: usize>;

/// Holds for the [`Rank`] that is one less than `D`, up to a `D` of 8.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not one less than rank {D}",
    note = "spectra have one axis more than their signals, a batch one more than its images, and a tensor has 1 to 8 axes"
)]
pub trait OneLess<const D: usize> {}

macro_rules! one_less {
    ($($rank:literal),*) => {$(
        impl OneLess<{ $rank + 1 }> for Rank<$rank> {}
    )*};
}

one_less!(1, 2, 3, 4, 5, 6, 7);
