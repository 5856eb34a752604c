use serde::{Deserialize, Serialize};

use crate::MeshError;

/// A list of polygons of any size, in input order. Corners are vertex numbers counted from 0.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Polygons {
    starts: Vec<u32>,
    corners: Vec<u32>,
}

#[derive(Deserialize)]
struct Unchecked {
    starts: Vec<u32>,
    corners: Vec<u32>,
}

impl TryFrom<Unchecked> for Polygons {
    type Error = MeshError;

    fn try_from(Unchecked { starts, corners }: Unchecked) -> Result<Self, MeshError> {
        let spans = starts.first() == Some(&0) && starts.last() == Some(&(corners.len() as u32));
        let sound = spans && starts.is_sorted();
        sound.then_some(Self { starts, corners }).ok_or(MeshError::Inconsistent("polygons"))
    }
}

impl Default for Polygons {
    fn default() -> Self {
        Self { starts: vec![0], corners: Vec::new() }
    }
}

impl Polygons {
    /// Polygons that are all triangles.
    pub fn from_triangles(triangles: &[[u32; 3]]) -> Self {
        triangles.iter().collect()
    }

    /// Appends one polygon.
    #[inline]
    pub fn push(&mut self, corners: &[u32]) {
        self.corners.extend_from_slice(corners);
        self.starts.push(self.corners.len() as u32);
    }

    /// The number of polygons.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Whether there are no polygons, as in a point cloud.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Where a face's corners lie in [`corners`](Self::corners).
    #[inline]
    pub fn corner_range(&self, face: usize) -> std::ops::Range<usize> {
        self.starts[face] as usize..self.starts[face + 1] as usize
    }

    /// One face's corners.
    #[inline]
    pub fn face(&self, face: usize) -> &[u32] {
        &self.corners[self.corner_range(face)]
    }

    /// Each face's corners, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> + Clone {
        self.starts.windows(2).map(|ends| &self.corners[ends[0] as usize..ends[1] as usize])
    }

    /// The corners of all faces, end to end.
    pub fn corners(&self) -> &[u32] {
        &self.corners
    }

    /// The most corners of a face, and every face's padded to so many with -1.
    pub fn padded(&self) -> (usize, impl Iterator<Item = i32>) {
        let width = self.iter().map(<[u32]>::len).max().unwrap_or(3);
        let rows = self.iter().flat_map(move |corners| {
            (0..width).map(|place| corners.get(place).map_or(-1, |&vertex| vertex as i32))
        });
        (width, rows)
    }

    /// A face's sides, as pairs of vertices in winding order.
    pub fn sides(&self, face: usize) -> impl Iterator<Item = (u32, u32)> {
        let corners = self.face(face);
        let previous = corners.last().into_iter().chain(corners);
        previous.copied().zip(corners.iter().copied())
    }

    /// The same polygons with each vertex replaced by its entry in `numbers`.
    pub fn renumbered(&self, numbers: &[u32]) -> Self {
        let corners = self.corners.iter().map(|&vertex| numbers[vertex as usize]).collect();
        Self { starts: self.starts.clone(), corners }
    }

    /// The number of triangles that the polygons split into.
    pub fn triangle_count(&self) -> usize {
        self.iter().map(|corners| corners.len().saturating_sub(2)).sum()
    }

    /// Each polygon as a fan of triangles, each with the number of its polygon.
    pub fn triangles(&self) -> impl Iterator<Item = (usize, [u32; 3])> {
        self.iter().enumerate().flat_map(|(face, corners)| {
            (2..corners.len()).map(move |i| (face, [corners[0], corners[i - 1], corners[i]]))
        })
    }
}

impl<P: AsRef<[u32]>> FromIterator<P> for Polygons {
    fn from_iter<I: IntoIterator<Item = P>>(faces: I) -> Self {
        let mut polygons = Self::default();
        faces.into_iter().for_each(|corners| polygons.push(corners.as_ref()));
        polygons
    }
}
