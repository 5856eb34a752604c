//! What a rig gives up in accuracy so that it shades well and can be animated anew.
//!
//! The objective is log E + ν·log N + κ·log U + μ·log R. E and N are the squared errors in places and
//! normals, U is that in places under each bone alone, and R is the roughness of the weights. So
//! normals 1% closer are worth ν% more error. That needs no scale, and one setting serves any mesh.

use crate::{BoneCount, RigSettings};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Manners {
    /// ν.
    pub shading: f64,
    /// κ. It keeps each bone's own motion near that of the surface that it moves.
    pub tameness: f64,
    /// μ.
    pub smoothness: f64,
    /// A node may take up bones from so many regions away, so many in all, and looks at so many in a turn.
    pub reach: usize,
    pub choices: usize,
    pub glances: usize,
    /// How many times smaller the gains are that a fit still goes after.
    pub effort: f64,
}

const POSABLE: Manners = Manners {
    shading: 0.95,
    tameness: 0.02,
    smoothness: 0.21,
    reach: 3,
    choices: 14,
    glances: 6,
    effort: 1.0,
};
/// Where the skeleton is the point, its joints must hold.
const JOINTED: Manners = Manners { tameness: 0.15, ..POSABLE };
/// A user's joints are in their places already, and leashes keep the weights near them.
const GIVEN: Manners =
    Manners { shading: 0.1, tameness: 0.01, smoothness: 0.03, reach: 2, effort: 0.4, ..POSABLE };
const BAKED: Manners = Manners {
    shading: 0.06,
    tameness: 0.0,
    smoothness: 0.06,
    reach: usize::MAX,
    choices: 48,
    glances: 14,
    effort: 6.0,
};

/// The most for ε, at unit size, and for α.
const MOST_SHADING: f64 = 0.03;
const MOST_TAMENESS: f64 = 0.03;
/// The least for them while bones are new. Without that, bones settle on sliding instead of turning.
const NEW_SHADING: f64 = 0.01;
const NEW_TAMENESS: f64 = 0.015;
/// An error in places, at unit size, that nobody sees. Below it, normals matter the more.
const UNSEEN: f64 = 2e-4;

/// E, N and U: means over the nodes, of squares at unit size over the poses that are learnt from.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Errors {
    pub places: f64,
    pub normals: f64,
    pub unblended: f64,
}

/// Near the present errors, the objective is that of the cost E + ε²·N + α·U.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Prices {
    /// ε².
    pub shading: f64,
    /// α.
    pub tameness: f64,
}

impl Prices {
    /// What is added to E.
    pub fn surcharge(&self, errors: &Errors) -> f64 {
        self.shading * errors.normals + self.tameness * errors.unblended
    }
}

impl Manners {
    pub fn of(settings: &RigSettings, is_given: bool) -> Self {
        if is_given {
            GIVEN
        } else if settings.is_baked() {
            BAKED
        } else if settings.rotation_only || settings.count == BoneCount::AsNeeded {
            JOINTED
        } else {
            POSABLE
        }
    }

    /// `aim` is the RMS error at unit size that the fit must come under, or infinity.
    pub fn prices(&self, errors: &Errors, poses: usize, aim: f64, are_bones_new: bool) -> Prices {
        let unseen = poses as f64 * UNSEEN.min(aim / 5.0).powi(2);
        let mut shading =
            (self.shading * (errors.places + unseen) / errors.normals).min(MOST_SHADING.powi(2));
        let mut tameness = self.tameness * errors.places / errors.unblended;
        if are_bones_new && self.tameness > 0.0 {
            shading = shading.max(NEW_SHADING.powi(2));
            tameness = tameness.max(NEW_TAMENESS);
        }
        Prices { shading, tameness: tameness.min(MOST_TAMENESS) }
    }
}
