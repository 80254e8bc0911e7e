//! Colliding updates whose result is exact in any order, and what that result is.

use burn_argand::{Order, Update};
use num_complex::Complex64;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::site::{Site, c};

pub const UPDATES: [(&str, Update); 7] = [
    ("assign", Update::Assign),
    ("add", Update::Add),
    ("mul", Update::Mul),
    ("max_magnitude", Update::Max(Order::Magnitude)),
    ("min_magnitude", Update::Min(Order::Magnitude)),
    ("max_lexicographic", Update::Max(Order::Lexicographic)),
    ("min_lexicographic", Update::Min(Order::Lexicographic)),
];

/// What a slot holds after `value` arrives.
pub fn combine(update: Update, held: Complex64, value: Complex64) -> Complex64 {
    let key = |order, z: Complex64| {
        (if order == Order::Magnitude { z.norm_sqr() } else { 0.0 }, z.re, z.im)
    };
    match update {
        Update::Add => held + value,
        Update::Mul => held * value,
        Update::Max(order) if key(order, held) >= key(order, value) => held,
        Update::Min(order) if key(order, held) <= key(order, value) => held,
        _ => value,
    }
}

/// Many updates of some slots.
pub struct Contention {
    pub initial: Vec<Complex64>,
    pub indices: Vec<i64>,
    pub values: Vec<Complex64>,
}

impl Contention {
    /// From all updates into one slot to all apart, and then most of them into a few of many slots.
    pub fn levels(site: &Site, update: Update, most: usize) -> impl Iterator<Item = Self> {
        // Every partial sum must be an integer that the precision holds.
        let exact = if update == Update::Add { (1.0 / site.epsilon()) as usize } else { most };
        let even = [1, 7, 1024, most].into_iter();
        let even =
            even.map(move |slots| Self::new(update, slots, most.min(slots.saturating_mul(exact))));
        let mut skewed = Self::new(update, most.min(exact), most.min(exact));
        for (at, index) in skewed.indices.iter_mut().enumerate().filter(|(at, _)| at % 8 != 0) {
            *index = (at * at % 11) as i64;
        }
        skewed.indices.extend(0..skewed.initial.len() as i64);
        skewed.values.extend(skewed.initial.clone());
        even.chain([skewed])
    }

    fn new(update: Update, slots: usize, len: usize) -> Self {
        let mut rng = StdRng::seed_from_u64(slots as u64);
        let mut draw = |len| -> Vec<_> {
            let mut integer = |limit: i32| f64::from(rng.random_range(-limit..=limit));
            let value = |_| match update {
                Update::Add => c(1.0, integer(1)),
                Update::Mul => c(0.0, 1.0).powi(integer(2) as i32),
                _ => c(integer(100), integer(100)),
            };
            (0..len).map(value).collect()
        };
        // A prime step gives each slot its share, from all over the input.
        let indices = (0..len).map(|at| (at * 7919 % slots) as i64).collect();
        Self { initial: draw(slots), indices, values: draw(len) }
    }

    /// For each slot, the positions of its updates.
    pub fn by_slot(&self) -> Vec<Vec<usize>> {
        let mut positions = vec![Vec::new(); self.initial.len()];
        for (at, &index) in self.indices.iter().enumerate() {
            positions[index as usize].push(at);
        }
        positions
    }

    /// The slots after the updates, applied in order.
    pub fn expected(&self, update: Update) -> Vec<Complex64> {
        let mut slots = self.initial.clone();
        for (&index, &value) in self.indices.iter().zip(&self.values) {
            slots[index as usize] = combine(update, slots[index as usize], value);
        }
        slots
    }
}
