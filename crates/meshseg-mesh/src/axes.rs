use glam::{DMat3, DVec3};

/// The axes of the scatter of some vectors, longest first.
pub fn principal_axes(offsets: impl Iterator<Item = DVec3>) -> [DVec3; 3] {
    let scatter: DMat3 = offsets.map(|v| DMat3::from_cols(v * v.x, v * v.y, v * v.z)).sum();
    // Squaring a matrix again and again leaves only its leading eigenvector.
    let leading = |mut matrix: DMat3| {
        for _ in 0..24 {
            matrix /= matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z;
            matrix *= matrix;
        }
        let columns = [matrix.x_axis, matrix.y_axis, matrix.z_axis].into_iter();
        columns
            .max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
            .and_then(DVec3::try_normalize)
    };
    let first = leading(scatter).unwrap_or(DVec3::X);
    let across =
        DMat3::IDENTITY - DMat3::from_cols(first * first.x, first * first.y, first * first.z);
    let second =
        leading(across * scatter * across).and_then(|axis| (across * axis).try_normalize());
    let second = second.unwrap_or(first.any_orthonormal_vector());
    [first, second, first.cross(second)]
}
