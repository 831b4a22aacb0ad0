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

/// Returns a factor by which no length grows more. It is exact if the transformed axes are square to each other.
/// Otherwise it is Gershgorin's bound on the largest singular value, which may be somewhat more.
pub fn max_stretch(linear: DMat3) -> f64 {
    let gram = (linear.transpose() * linear).abs();
    (gram * glam::DVec3::ONE).max_element().sqrt()
}

#[test]
fn no_direction_grows_by_more_than_the_max_stretch() {
    let stretch = DMat3::from_diagonal(glam::DVec3::new(10.0, 1.0, 1.0));
    assert_eq!(max_stretch(stretch), 10.0);
    let after_a_turn = max_stretch(stretch * DMat3::from_rotation_z(std::f64::consts::FRAC_PI_4));
    assert!((after_a_turn - 10.0).abs() < 1e-9, "{after_a_turn}");
}
