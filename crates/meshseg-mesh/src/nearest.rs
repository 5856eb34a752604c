use glam::DVec3;
use rstar::RTree;
use rstar::primitives::GeomWithData;

/// Numbered points, to find those nearest to a place.
pub(crate) struct Nearest(RTree<GeomWithData<[f64; 3], u32>>);

impl Nearest {
    pub fn new(points: impl Iterator<Item = (u32, DVec3)>) -> Self {
        Self(RTree::bulk_load(
            points.map(|(number, point)| GeomWithData::new(point.to_array(), number)).collect(),
        ))
    }

    pub fn insert(&mut self, number: u32, point: DVec3) {
        self.0.insert(GeomWithData::new(point.to_array(), number));
    }

    /// The points' numbers, nearest first.
    pub fn around(&self, place: DVec3) -> impl Iterator<Item = u32> {
        self.0.nearest_neighbor_iter(place.to_array()).map(|found| found.data)
    }
}
