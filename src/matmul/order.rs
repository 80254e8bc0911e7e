//! The order in which to multiply tensors, two at a time.

/// Some labels, a bit for each.
pub(super) type Set = u64;

/// Up to this many tensors, every order is tried.
const SEARCHED: usize = 8;

/// Beyond that, the next pair has one of this many smallest tensors, which keeps the time quadratic.
const CANDIDATES: usize = 16;

/// Multiplies two tensors, and numbers the result after all that exist so far.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Contraction {
    pub(super) pair: [usize; 2],
    /// The labels that the output or another tensor still needs.
    pub(super) kept: Set,
}

/// The steps for `tensors`, none of which has a label of its own that the `output` lacks.
pub(super) fn order(tensors: &[Set], output: Set, lens: &[usize]) -> Vec<Contraction> {
    let mut path = PathSearch {
        left: tensors.iter().copied().enumerate().collect(),
        count: tensors.len(),
        output,
        lens,
        steps: Vec::new(),
    };
    while path.left.len() > SEARCHED {
        path.take_greedily();
    }
    path.search();
    path.steps
}

struct PathSearch<'a> {
    /// The numbers and labels of the tensors that remain.
    left: Vec<(usize, Set)>,
    count: usize,
    output: Set,
    lens: &'a [usize],
    steps: Vec<Contraction>,
}

impl PathSearch<'_> {
    fn size(&self, labels: Set) -> f64 {
        members(labels).map(|label| self.lens[label] as f64).product()
    }

    fn push(&mut self, pair: [usize; 2], kept: Set) -> usize {
        self.steps.push(Contraction { pair, kept });
        self.count += 1;
        self.count - 1
    }

    /// Takes the pair that frees the most memory, as opt_einsum's greedy search does, and one with a
    /// common label if there is any.
    fn take_greedily(&mut self) {
        let mut sized: Vec<_> = self.left.iter().map(|&own| (self.size(own.1), own)).collect();
        sized.sort_by(|a, b| a.0.total_cmp(&b.0));
        let [_, _, thrice] = self.left.iter().fold([0; 3], |[once, twice, thrice], &(_, own)| {
            [once | own, twice | once & own, thrice | twice & own]
        });
        let kept = |a: Set, b: Set| (a ^ b) | a & (thrice | self.output);
        let pairs = (0..CANDIDATES.min(sized.len()))
            .flat_map(|a| (a + 1..sized.len()).map(move |b| (a, b)));
        let scored = pairs.map(|(a, b)| {
            let ((first, a), (second, b)) = (sized[a], sized[b]);
            let kept = kept(a.1, b.1);
            (a.1 & b.1 == 0 && a.1 != 0, self.size(kept) - first - second, [a.0, b.0], kept)
        });
        let best = scored.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let (_, _, pair, kept) = best.expect("there are several tensors");
        self.left.retain(|(number, _)| !pair.contains(number));
        let number = self.push(pair, kept);
        self.left.push((number, kept));
    }

    /// Takes the order with the fewest multiplications, by dynamic programming over the subsets.
    fn search(&mut self) {
        let all = (1usize << self.left.len()) - 1;
        let union = |subset: usize| members(subset as Set).fold(0, |set, at| set | self.left[at].1);
        let kept: Vec<Set> =
            (0..=all).map(|subset| union(subset) & (self.output | union(all ^ subset))).collect();
        // The cost of each subset, and the part of it that is the left factor of its last step.
        let mut best = vec![(0.0, 0); all + 1];
        for subset in (1..=all).filter(|subset| !subset.is_power_of_two()) {
            let parts = (1..subset).filter(|&part| part & subset == part && part < subset ^ part);
            let costs = parts.map(|part| {
                let rest = subset ^ part;
                (best[part].0 + best[rest].0 + self.size(kept[part] | kept[rest]), part)
            });
            best[subset] =
                costs.min_by(|a, b| f64::total_cmp(&a.0, &b.0)).expect("it has two members");
        }
        self.follow(all, &best, &kept);
    }

    /// Adds the steps of a subset, and returns the number of its product.
    fn follow(&mut self, subset: usize, best: &[(f64, usize)], kept: &[Set]) -> usize {
        if subset.is_power_of_two() {
            return self.left[subset.trailing_zeros() as usize].0;
        }
        let pair =
            [best[subset].1, subset ^ best[subset].1].map(|part| self.follow(part, best, kept));
        self.push(pair, kept[subset])
    }
}

fn members(set: Set) -> impl Iterator<Item = usize> {
    let rests = core::iter::successors(Some(set), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The multiplications of a chain of matrices, which has these lengths.
    fn cost(lens: &[usize]) -> usize {
        let mut tensors: Vec<Set> = (0..lens.len() - 1).map(|at| 3 << at).collect();
        let output = 1 | 1 << (lens.len() - 1);
        let mut cost = 0;
        for Contraction { pair: [a, b], kept } in order(&tensors, output, lens) {
            cost += members(tensors[a] | tensors[b]).map(|label| lens[label]).product::<usize>();
            tensors.push(kept);
        }
        assert_eq!(tensors.last(), Some(&output));
        cost
    }

    #[test]
    fn a_short_chain_takes_the_best_order() {
        // The example of the matrix-chain problem in Cormen, Leiserson, Rivest and Stein.
        assert_eq!(cost(&[30, 35, 15, 5, 10, 20, 25]), 15_125);
    }

    #[test]
    fn a_long_chain_starts_at_its_vector() {
        let lens = [vec![100; 30], vec![1]].concat();
        assert_eq!(cost(&lens), 29 * 100 * 100);
    }
}
