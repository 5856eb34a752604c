//! What the formats that hold whole animated scenes have in common.

use meshseg_mesh::{Frame, Polygons};

/// Which of a scene's objects and animations to take.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// Patterns with `*` and `?`. An object is taken if one matches any of its names. With none,
    /// every mesh is taken.
    pub objects: Vec<String>,
    /// The names of the animations to sample. With none, all are.
    pub clips: Vec<String>,
    /// How many frames a second to sample, where the file has curves and not frames.
    pub fps: Option<f64>,
}

impl Selection {
    /// Whether to take an object that goes by these names: its own, its path, its ancestors'.
    pub(crate) fn takes_object<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> bool {
        let matches = |name: &str| {
            self.objects.iter().any(|pattern| {
                pattern == name || glob::Pattern::new(pattern).is_ok_and(|glob| glob.matches(name))
            })
        };
        self.objects.is_empty() || names.into_iter().any(matches)
    }
}

/// How a surface is shaded in its first frame. Values are given for each corner, in the order of
/// [`Polygons::corners`].
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Shading {
    /// Texture coordinates, with v upwards as in OBJ. Corners that have none get zeros.
    pub uvs: Option<Vec<[f32; 2]>>,
    /// Unit normals. Corners that have none get zeros.
    pub normals: Option<Vec<[f32; 3]>>,
}

/// The object that some faces in a row belong to. They end where the next owner's begin.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Owner {
    /// Its name; empty for faces that are in no object.
    pub name: String,
    /// The first of the faces.
    pub first_face: usize,
}

/// Everything in a scene but its moving positions.
pub(crate) struct Stage {
    pub vertices: usize,
    /// Anticlockwise from outside.
    pub polygons: Polygons,
    pub shading: Shading,
    /// The names of the objects taken.
    pub objects: Vec<String>,
    pub owners: Vec<Owner>,
    /// Whether frame 0 is an unanimated pose that belongs to no clip.
    pub rest_in_front: bool,
    /// Each clip's name and the times of its frames, in seconds. Their frames follow one another.
    pub clips: Vec<(String, Vec<f64>)>,
    pub warnings: Vec<String>,
    /// Other files that the scene was read from.
    pub companions: Vec<std::path::PathBuf>,
}

/// An open scene. Opening is cheap; frames are then worked out in any order, on many threads.
pub(crate) trait Scene: Send + Sync {
    fn stage(&self) -> &Stage;

    /// One frame in world space. The error is a message for the user, without the file's name.
    fn frame(&self, number: usize) -> Result<Frame, String>;
}
