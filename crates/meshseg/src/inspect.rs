use meshseg_ddcrp::check_poses;
use meshseg_io::{Loaded, check_suspects};
use meshseg_mesh::Surface;
use serde::Serialize;

/// What was read, and anything wrong with it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Inspection {
    /// Vertices in each frame, as listed in the file.
    pub vertices: usize,
    /// Polygons, as listed in the file.
    pub polygons: usize,
    /// The triangles that those polygons split into.
    pub triangles: usize,
    /// Frames, references included.
    pub frames: usize,
    /// Subjects.
    pub subjects: usize,
    /// The lowest and highest corner of the first frame.
    pub bbox: [[f64; 3]; 2],
    /// Pieces of surface that share no edge.
    pub shells: usize,
    /// The names of the objects in a scene.
    pub objects: Vec<String>,
    /// The names of the animations in a scene.
    pub clips: Vec<String>,
    /// Anything that a user should know before segmenting.
    pub warnings: Vec<String>,
    /// Where each frame came from.
    pub frame_names: Vec<String>,
    /// Each frame's number in the input, as in [`Loaded::frame_numbers`].
    pub frame_numbers: Vec<Option<usize>>,
    /// Each subject's reference, as an index into those two lists.
    pub references: Vec<usize>,
}

/// Describes an input. One mesh alone, or a point cloud, can be inspected too.
pub fn inspect(input: &Loaded) -> Inspection {
    let (poses, mut warnings) = (&input.poses, input.warnings.clone());
    warnings
        .extend(check_poses(poses).err().map(|fault| format!("this cannot be segmented: {fault}")));
    warnings.extend(check_suspects(input).err().map(|fault| fault.to_string()));
    let mut used = vec![poses.face_count() == 0; poses.vertex_count()];
    poses.polygons().corners().iter().for_each(|&vertex| used[vertex as usize] = true);
    let flat = poses
        .polygons()
        .iter()
        .filter(|face| poses.reference(0).area_normal(face).length_squared() == 0.0);
    for (count, what) in [
        (used.iter().filter(|&&used| !used).count(), "vertices that no face uses"),
        (flat.count(), "faces with no area in the reference"),
    ] {
        if count > 0 {
            warnings.push(format!("{what}: {count}; they do no harm"));
        }
    }
    let bounds = poses.frames()[0].bounds();
    Inspection {
        vertices: poses.vertex_count(),
        polygons: poses.face_count(),
        triangles: poses.polygons().triangle_count(),
        frames: poses.frames().len(),
        subjects: poses.subjects().len(),
        bbox: [bounds.min.to_array(), bounds.max.to_array()],
        shells: Surface::with_shells_apart(poses).shells().part_count(),
        objects: input.objects.clone(),
        clips: input.clips.iter().filter_map(|clip| clip.name.clone()).collect(),
        warnings,
        frame_names: input.frame_names.clone(),
        frame_numbers: input.frame_numbers.clone(),
        references: poses.subjects().iter().map(|subject| subject.reference).collect(),
    }
}
