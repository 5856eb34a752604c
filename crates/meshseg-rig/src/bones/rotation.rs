//! The rotation nearest to a matrix.

use faer::Mat;
use glam::DMat3;

fn squared_norm(m: &DMat3) -> f64 {
    m.x_axis.length_squared() + m.y_axis.length_squared() + m.z_axis.length_squared()
}

/// The rotation R with the largest trace(Rᵀ·m) (Kabsch, 1976).
pub(crate) fn nearest_rotation(m: DMat3) -> DMat3 {
    // Newton's iteration for the polar factor (Higham, 1986), with cofactors in place of the
    // inverse, so that it also takes the flat matrices of flat regions.
    let mut x = m / squared_norm(&m).sqrt();
    if x.determinant() > -1e-6 {
        for _ in 0..16 {
            let DMat3 { x_axis: a, y_axis: b, z_axis: c } = x;
            let cofactors = DMat3::from_cols(b.cross(c), c.cross(a), a.cross(b));
            let [own, theirs] = [x, cofactors].map(|m| squared_norm(&m));
            if theirs < 1e-12 {
                break;
            }
            let next = x * (0.75 / own).sqrt() + cofactors * (0.75 / theirs).sqrt();
            if squared_norm(&(next - x)) < 1e-14 {
                return next;
            }
            x = next;
        }
    }
    Mat::from_fn(3, 3, |i, j| m.col(j)[i]).svd().map_or(DMat3::IDENTITY, |svd| {
        let [u, v] = [svd.U(), svd.V()]
            .map(|m| DMat3::from_cols_array(&std::array::from_fn(|k| m[(k % 3, k / 3)])));
        u * DMat3::from_diagonal(glam::dvec3(1.0, 1.0, (u * v).determinant().signum()))
            * v.transpose()
    })
}
