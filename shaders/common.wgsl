// Everything is drawn in view space, in units of the camera's distance. The matrices are composed
// in double precision, so a part far from the origin or a micron across keeps its digits.

struct Params {
    projection: mat4x4f,
    // For overlays. Surfaces bring their own, one for each instance.
    view_from_local: mat4x4f,
    // Negative where a section cuts away.
    clip: vec4f,
    up: vec3f,
    // The sine of the overhang limit, or above one where overhangs are not shaded.
    overhang_sine: f32,
    size_px: vec2f,
    // A pixel's size at the camera's distance.
    pixel: f32,
    perspective: f32,
    // How far to lift things towards the eye, so that they win against the surface they lie on.
    pull_px: f32,
    opacity: f32,
    // The values at the ends of the ramp; equal where faces have colours of their own.
    ramp_span: vec2f,
    back_color: vec4f,
    ramp: array<vec4f, 5>,
    scale: f32,
    ramp_has_step: f32,
}

@group(0) @binding(0) var<uniform> params: Params;

fn pulled(position: vec3f) -> vec3f {
    let pull = params.pull_px * params.pixel;
    return select(position + vec3f(0.0, 0.0, pull), position * (1.0 - pull), params.perspective > 0.0);
}

fn is_cut_away(position: vec3f) -> bool {
    return dot(params.clip, vec4f(position, 1.0)) < 0.0;
}

// The normal of the face itself, on the side of the eye.
fn face_normal(position: vec3f) -> vec3f {
    let normal = cross(dpdy(position) / params.pixel, dpdx(position) / params.pixel);
    return normal * inverseSqrt(dot(normal, normal) + 1e-20);
}

// Two lights that follow the camera, and a sky. The key light is near, so that flat faces get a
// gradient and parallel ones differ. The square root stands in for sRGB encoding.
fn lit(color: vec3f, position: vec3f, normal: vec3f) -> vec3f {
    let to_key = vec3f(-0.48, 0.50, -0.22) - clamp(position, vec3f(-0.6, -0.6, -1.6), vec3f(0.6, 0.6, -0.6));
    let key = max(dot(normal, normalize(to_key)), 0.0);
    let fill = max(dot(normal, vec3f(0.74, -0.12, 0.66)), 0.0);
    let sky = 0.5 + 0.5 * dot(normal, params.up);
    return color * sqrt(0.17 + 0.12 * sky + 0.76 * key * (0.4 + 0.6 * key) + 0.12 * fill + 0.10 * normal.z);
}

fn ramp_color(fraction: f32) -> vec3f {
    let at = clamp(fraction, 0.0, 1.0) * 4.0;
    var color = mix(params.ramp[0].rgb, params.ramp[1].rgb, select(saturate(at), step(0.99, at), params.ramp_has_step > 0.0));
    color = mix(color, params.ramp[2].rgb, saturate(at - 1.0));
    color = mix(color, params.ramp[3].rgb, saturate(at - 2.0));
    return mix(color, params.ramp[4].rgb, saturate(at - 3.0));
}
