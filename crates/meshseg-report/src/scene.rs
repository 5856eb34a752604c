//! A labelled pose set, made ready to draw.

use meshseg_mesh::{Bounds, Labeling, PoseSet};

use crate::display_mesh::DisplayMesh;
use crate::merging::clusters;
use crate::viewpoint::Viewpoint;

/// Meshes with more triangles are simplified. A box for each of the most bones in a rig still fits.
const MOST_TRIANGLES: usize = 200_000;
/// The numbers of vertices to aim for, until one gives few enough triangles.
const SIMPLIFIED_VERTICES: [usize; 3] = [50_000, 20_000, 5_000];

/// What the page and the picture share: triangles, simplified if there are very many, and a guess
/// at where to look from.
#[derive(Debug, Clone)]
pub struct Scene<'a> {
    pub(crate) poses: &'a PoseSet,
    pub(crate) labeling: &'a Labeling,
    pub(crate) mesh: DisplayMesh,
    pub(crate) simplified: bool,
    pub(crate) viewpoint: Viewpoint,
    subject_of_frames: Vec<usize>,
    /// The box around each subject's reference.
    references: Vec<Bounds>,
}

impl<'a> Scene<'a> {
    /// Prepares `poses`, whose faces' parts are `labeling`.
    ///
    /// # Panics
    /// Unless there is one label for each face.
    pub fn new(poses: &'a PoseSet, labeling: &'a Labeling) -> Self {
        assert_eq!(labeling.labels().len(), poses.face_count(), "one label for each face");
        // Welded, so that UV seams do not show in the shading.
        let stand_ins = meshseg_mesh::welds(poses)
            .unwrap_or_else(|| (0..poses.vertex_count() as u32).collect());
        let mut mesh = DisplayMesh::whole(poses).merged(&stand_ins);
        let simplified = mesh.triangles.len() > MOST_TRIANGLES;
        for count in SIMPLIFIED_VERTICES {
            if mesh.triangles.len() > MOST_TRIANGLES {
                let points: Vec<_> = mesh.points(poses.reference(0)).collect();
                mesh = mesh.merged(&clusters(&mesh, &points, labeling.labels(), count));
            }
        }
        let references: Vec<_> = (0..poses.subjects().len())
            .map(|subject| Bounds::around(mesh.points(poses.reference(subject))))
            .collect();
        let viewpoint = Viewpoint::guess(&references[0]);
        let subject_of_frames = poses.subject_of_frames();
        Self { poses, labeling, mesh, simplified, viewpoint, subject_of_frames, references }
    }

    /// Takes this axis to be up, in place of the guess.
    pub fn with_up(self, up: meshseg_mesh::UpAxis) -> Self {
        Self { viewpoint: Viewpoint::with_up(&self.references[0], up), ..self }
    }

    /// The box around the reference of a frame's subject.
    pub(crate) fn reference_bounds(&self, frame: usize) -> &Bounds {
        &self.references[self.subject_of_frames[frame]]
    }

    /// The length that is drawn as 1 in a frame, so that the input's units never matter.
    pub(crate) fn unit(&self, frame: usize) -> f64 {
        let diagonal = self.reference_bounds(frame).diagonal();
        if diagonal > 0.0 { diagonal } else { 1.0 }
    }

    /// Each triangle's part.
    pub(crate) fn parts(&self) -> impl Iterator<Item = u32> {
        self.mesh.faces.iter().map(|&face| self.labeling.labels()[face as usize])
    }
}
