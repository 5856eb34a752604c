//! Normals for a mesh that came with none.

use glam::DVec3;
use meshseg_mesh::{Frame, Polygons};

/// Copies of a vertex whose normals are further apart than this cosine were split for a hard edge.
const HARD_EDGE: f64 = 0.5;

/// Each vertex's normal. Copies, which have the same entry in `welds`, share theirs.
pub(crate) fn smooth_normals(
    rest: &Frame,
    polygons: &Polygons,
    welds: Option<&[u32]>,
) -> Vec<DVec3> {
    let mut sums = vec![DVec3::ZERO; rest.len()];
    for corners in polygons.iter() {
        let normal = rest.area_normal(corners);
        corners.iter().for_each(|&vertex| sums[vertex as usize] += normal);
    }
    let own: Vec<DVec3> = sums.iter().map(|sum| sum.normalize_or(DVec3::Y)).collect();
    let Some(welds) = welds else { return own };

    let mut order = Vec::from_iter((0..rest.len()).filter(|&vertex| sums[vertex] != DVec3::ZERO));
    order.sort_by_key(|&vertex| welds[vertex]);
    let mut normals = own.clone();
    for copies in order.chunk_by(|&a, &b| welds[a] == welds[b]) {
        for &vertex in copies {
            let alike = copies.iter().filter(|&&copy| own[copy].dot(own[vertex]) > HARD_EDGE);
            normals[vertex] = alike.map(|&copy| sums[copy]).sum::<DVec3>().normalize_or(DVec3::Y);
        }
    }
    normals
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seam_is_smooth_unless_it_is_a_hard_edge() {
        let across_a_fold = |tip: [f64; 3]| {
            let (a, b) = ([0., 0., 0.], [0., 1., 0.]);
            let rest = Frame::F64(vec![a, b, [-1., 0., 0.], b, a, tip]);
            let polygons = Polygons::from_triangles(&[[0, 1, 2], [3, 4, 5]]);
            let normals = smooth_normals(&rest, &polygons, Some(&[0, 1, 2, 1, 0, 5]));
            (normals[0], normals[4])
        };
        let (left, right) = across_a_fold([1., 0., -0.5]);
        assert!(left == right && left.x > 0.0);
        assert_eq!(across_a_fold([0., 0., -1.]), (DVec3::Z, DVec3::X));
    }
}
