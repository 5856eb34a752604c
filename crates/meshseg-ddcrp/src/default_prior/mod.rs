//! The default prior: tight, scaled by the data, and with a noise that varies over the surface.
//! docs/model.md gives the reasons for its form.

mod even;
mod field;

use std::time::Instant;

use meshseg_mesh::{Labeling, Nodes, PoseSet, Surface};

use crate::survey::{Survey, patches};
use crate::{Evidence, ModelError, Prior};
pub(crate) use even::Variances;
pub use even::check_noise;

impl Prior {
    /// The default prior, under which a part is whatever clearly moves on its own or matters to the
    /// whole. The parts do not depend on units, origin, resolution or resting frames. A `noise`
    /// above 1 gives fewer parts, and one below 1 more.
    pub fn scaled(poses: &PoseSet, surface: &Surface, noise: f64) -> Result<Self, ModelError> {
        Ok(Self::scaled_with_evidence(poses, surface, noise)?.0)
    }

    /// Also gives the faces' evidence at precision 1.
    pub(crate) fn scaled_with_evidence(
        poses: &PoseSet,
        surface: &Surface,
        noise: f64,
    ) -> Result<(Self, Evidence), ModelError> {
        let start = Instant::now();
        let log = |step: &str| tracing::debug!(seconds = start.elapsed().as_secs_f64(), "{step}");
        surface.check_fits(poses)?;
        // Much of each step is serial, so independent ones run side by side.
        let (even, nodes) = rayon::join(
            || Self::even_with_variances(poses, surface, noise),
            || Nodes::new(poses, surface),
        );
        let (even, variances) = even?;
        log("set the even prior");
        let (patches, of_nodes) = rayon::join(
            || patches(poses, surface, &nodes),
            || Evidence::of_nodes(poses, surface, &nodes, &even),
        );
        log("made the records");
        let (survey, evidence) = rayon::join(
            || {
                Survey::new(
                    surface,
                    &nodes,
                    patches,
                    &of_nodes.clone().with_least_ridge(),
                    &variances,
                )
            },
            || of_nodes.of_faces(&nodes.polygons, surface),
        );
        drop(of_nodes);
        log("surveyed the nodes");
        let field = field::noise_field(surface, &nodes, &evidence, survey, &variances, noise);
        log("set the noise");
        Ok((Self { field: Some(field), ..even }, evidence))
    }

    /// The parts that the default prior was scaled by, and that its search starts from.
    pub fn surveyed_parts(&self) -> Option<&Labeling> {
        self.field.as_ref().map(|field| &field.parts)
    }

    /// The prior for parts that were not inferred under this one. A varying noise presumes that
    /// what clearly moves on its own is kept apart. Where the parts join a finger to an arm it
    /// would let the finger steer, so then the noise is even.
    pub fn for_parts(&self, labeling: &Labeling) -> Self {
        let suits = self.field.as_ref().is_some_and(|field| field.suits(labeling));
        if suits { self.clone() } else { Self { field: None, ..self.clone() } }
    }
}
