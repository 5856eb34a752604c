//! The best convex mix of a few of a node's candidate bones.

use meshseg_linalg::{Ldl, Matrix, diagonal};

/// The most bones that a node weighs up in one step. A power of two, so that indices are checked by a mask.
pub(super) const ROOM: usize = 16;

/// A node's cost as a quadratic form on the candidates' weights, filled in as needed.
pub(super) type Form = Matrix<ROOM, ROOM>;

/// Up to `N` candidates, by their places in a node's list, with their weights. Spare places have
/// weight 0, so sums need no branch on the count.
#[derive(Clone, Copy)]
pub(super) struct Mix<const N: usize> {
    pub count: usize,
    pub places: [usize; N],
    pub weights: [f64; N],
}

impl<const N: usize> Mix<N> {
    /// Half the derivative of the cost towards one candidate.
    #[inline(always)]
    pub fn slope(&self, form: &Form, place: usize) -> f64 {
        let term = |i: usize| self.weights[i] * form[self.places[i] % ROOM][place % ROOM];
        (0..N / 4)
            .map(|i| (term(4 * i) + term(4 * i + 1)) + (term(4 * i + 2) + term(4 * i + 3)))
            .sum()
    }

    #[inline(always)]
    pub fn cost(&self, form: &Form) -> f64 {
        (0..self.count).map(|i| self.weights[i] * self.slope(form, self.places[i])).sum()
    }

    /// The best weights of either sign, for a mix of at most `M` + 1 candidates. They are measured
    /// from the first, which takes what the others leave.
    #[inline(always)]
    fn solve<const M: usize>(&mut self, form: &Form) {
        let (first, others) = (self.places[0] % ROOM, &self.places[1..self.count]);
        let (mut normal, mut pull) = (diagonal([1.0; M]), [0.0; M]);
        for (i, a) in others.iter().map(|place| place % ROOM).enumerate() {
            pull[i] = form[first][first] - form[first][a];
            for (j, b) in others[..=i].iter().map(|place| place % ROOM).enumerate() {
                normal[i][j] = form[b][a] - form[first][b] + pull[i];
            }
        }
        let shares = Ldl::<M>::clamped(&normal).solve(pull);
        self.weights = [0.0; N];
        self.weights[0] = 1.0 - shares.iter().sum::<f64>();
        self.weights[1..].iter_mut().zip(shares).for_each(|(weight, share)| *weight = share);
    }

    /// The best weights on these candidates, less any that go negative.
    pub fn optimised(mut self, form: &Form) -> Self {
        while self.count > 1 {
            match self.count {
                2 => self.solve::<1>(form),
                3 => self.solve::<2>(form),
                4 => self.solve::<3>(form),
                _ => self.solve::<7>(form),
            }
            let weakest = (1..self.count)
                .fold(0, |least, i| if self.weights[i] < self.weights[least] { i } else { least });
            if self.weights[weakest] >= 0.0 {
                return self;
            }
            self.places.copy_within(weakest + 1.., weakest);
            self.count -= 1;
        }
        self.weights = [0.0; N];
        self.weights[0] = 1.0;
        self
    }
}
