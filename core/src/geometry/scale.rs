//! How a transform changes lengths.

use glam::DMat3;

/// A scale is uniform if squared lengths grow alike to within this fraction.
const UNIFORM_FRACTION: f64 = 1e-5;

/// Returns the factor by which lengths grow, if that is the same in every direction.
pub fn uniform_scale(linear: DMat3) -> Option<f64> {
    let metric = linear.transpose() * linear;
    let mean = (metric.x_axis.x + metric.y_axis.y + metric.z_axis.z) / 3.0;
    (mean > 0.0 && metric.abs_diff_eq(DMat3::IDENTITY * mean, mean * UNIFORM_FRACTION))
        .then(|| mean.sqrt())
}

/// Returns the largest factor by which one of the three axes grows. If the transformed axes are not square to each
/// other, a direction between them may grow more.
pub fn max_stretch(linear: DMat3) -> f64 {
    linear
        .x_axis
        .length()
        .max(linear.y_axis.length())
        .max(linear.z_axis.length())
}
