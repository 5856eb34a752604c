//! What a mix would gain from one more bone, or from one in place of another, in closed form.
//!
//! This is forward selection and backward elimination in least squares (Miller, *Subset Selection in
//! Regression*, 2002), on weights that add up to 1. It overlooks that weights may not be negative.

use super::mix::{Form, Mix, ROOM};

/// What a candidate would gain at most, and the place in the mix that it would take.
#[derive(Clone, Copy)]
pub(super) struct Offer {
    pub gain: f64,
    pub taken: usize,
}

impl Offer {
    pub const NONE: Self = Self { gain: 0.0, taken: 0 };
}

pub(super) struct Appraiser<const N: usize> {
    mix: Mix<N>,
    /// The mix's cost.
    level: f64,
    /// The inverse of the form among the mix's bones, over changes that add up to 0.
    inverse: [[f64; N]; N],
}

impl<const N: usize> Appraiser<N> {
    /// `mix` has the best weights for its bones.
    #[inline(always)]
    pub fn new(form: &Form, mix: Mix<N>, level: f64) -> Self {
        let mut own = Self { mix, level, inverse: [[0.0; N]; N] };
        for i in 1..mix.count {
            let place = mix.places[i] % ROOM;
            let (mut direction, curvature) = own.approach(form, place);
            direction[i] = 1.0;
            for (row, factor) in own.inverse.iter_mut().zip(direction.map(|step| step / curvature))
            {
                row.iter_mut().zip(direction).for_each(|(entry, step)| *entry += factor * step);
            }
        }
        own
    }

    /// The change in the mix's weights that best makes room for a unit of a candidate, and the cost's
    /// curvature that way.
    #[inline(always)]
    fn approach(&self, form: &Form, place: usize) -> ([f64; N], f64) {
        let (first, alone) = (self.mix.places[0] % ROOM, form[place][place]);
        let pulls = self.mix.places.map(|at| form[at % ROOM][place] - form[at % ROOM][first]);
        let (mut direction, mut curvature) = ([0.0; N], alone - form[first][place] - pulls[0]);
        for (row, pull) in self.inverse.iter().zip(pulls) {
            direction
                .iter_mut()
                .zip(row)
                .for_each(|(step, entry)| *step -= entry * (pull - pulls[0]));
        }
        curvature += (0..N).map(|i| direction[i] * (pulls[i] - pulls[0])).sum::<f64>();
        direction[0] -= 1.0;
        (direction, curvature.max(1e-12 * alone.abs()).max(1e-100))
    }

    #[inline(always)]
    pub fn offer(&self, form: &Form, place: usize, is_full: bool) -> Offer {
        let slope = self.mix.slope(form, place) - self.level;
        if slope >= 0.0 {
            return Offer::NONE;
        }
        let (direction, curvature) = self.approach(form, place % ROOM);
        let share = -slope / curvature;
        let lefts: [f64; N] = std::array::from_fn(|i| self.mix.weights[i] + share * direction[i]);
        let losses: [f64; N] = std::array::from_fn(|i| {
            lefts[i] * lefts[i] * curvature
                / (self.inverse[i][i] * curvature + direction[i] * direction[i] + 1e-200)
        });
        // A bone whose weight would be negative must go; failing that, the one that is missed least.
        let rank = |i: usize| if lefts[i] < 0.0 { -losses[i] } else { losses[i] };
        let weakest =
            (1..self.mix.count).fold(0, |least, i| if rank(i) < rank(least) { i } else { least });
        match is_full || lefts[weakest] < 0.0 {
            true => Offer {
                gain: -slope * share - losses[weakest],
                taken: if is_full { weakest } else { self.mix.count },
            },
            false => Offer { gain: -slope * share, taken: self.mix.count },
        }
    }
}
