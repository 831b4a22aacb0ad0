//! Reading Draco and meshopt.

use crate::support::documents::*;
use crate::support::*;

#[test]
fn packed_geometry_is_the_plain_geometry() {
    assert_cube(draco(&cube()), false);
    assert_cube(gltf_draco_cube(), false);
    assert_cube(gltf_meshopt_cube("EXT_meshopt_compression"), false);
    assert_cube(gltf_meshopt_cube("KHR_meshopt_compression"), false);
}

#[test]
fn damage_is_named_and_limits_hold_after_unpacking() {
    let mut packed = draco(&ring(2000));
    assert_refused(&packed[..packed.len() / 2], "Draco data is damaged");
    packed[7] = 0;
    assert_refused(packed, "point cloud");
    let meshopt = gltf_meshopt_cube("EXT_meshopt_compression");
    assert_refused(
        meshopt.replace(
            r#""count":8,"byteStride""#,
            r#""count":4000000000,"byteStride""#,
        ),
        "over the limit",
    );
    assert_refused(
        meshopt.replace("TRIANGLES", "INDICES"),
        "buffer view 1 is damaged",
    );
}
