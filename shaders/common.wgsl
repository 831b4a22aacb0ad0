// Everything is drawn in view space, in units of the camera's distance. The matrices are composed
// in double precision, so a part far from the origin or a micron across keeps its digits.

// `app/gpu/params.rs` fills this in, and has the same layout.
struct Params {
    projection: mat4x4f,
    // An overlay's transform. A surface has one for each instance instead.
    view_from_local: mat4x4f,
    // The section's plane, which is negative on the side that is cut away.
    clip: vec4f,
    // The world's Z axis.
    up: vec3f,
    // The sine of the overhang limit, or above one where overhangs are not shaded.
    overhang_sine: f32,
    // The size of the texture that is drawn into. Like every length in pixels here, it includes supersampling.
    size_px: vec2f,
    // A pixel's size at the camera's distance.
    pixel: f32,
    // This is one in perspective, and zero in an orthographic view.
    perspective: f32,
    // How far to lift things towards the eye, so that they win against the surface they lie on.
    pull_px: f32,
    opacity: f32,
    // The values at the ends of the ramp. They are equal where faces bring their colours with them.
    ramp_span: vec2f,
    // The colour of back faces. If its alpha is zero, they look like front faces.
    back_color: vec4f,
    // The colours of an overlay's heat map or, for a surface, those of overhangs.
    ramp: array<vec4f, 5>,
    // The number of pixels in a point.
    scale: f32,
    // This is one if the ramp jumps from its first colour to its second, and zero if it blends them.
    ramp_has_step: f32,
    // The period of the dashes and hatching that mark what is hidden. It is zero for solid marks.
    hatch_px: f32,
    // How far ambient occlusion looks.
    occlusion_px: f32,
    // The background's colour, and how far the surface fades into it.
    fade: vec4f,
    // The view's X and Y at unit distance: at the first pixel's corner, and from one pixel to the
    // next.
    pixel_rays: vec4f,
    // The view's Z is (x + y * depth) / (z + w * depth).
    depth_to_z: vec4f,
    // Under a heat map or overhang shading this is the one colour of the whole model, so that no tint is taken for
    // a value. Otherwise its alpha is zero.
    map_base: vec4f,
}

@group(0) @binding(0) var<uniform> params: Params;

// Moves a point towards the eye by `pull_px`, without moving it in the picture.
fn pulled(position: vec3f) -> vec3f {
    let pull = params.pull_px * params.pixel;
    return select(position + vec3f(0.0, 0.0, pull), position * (1.0 - pull), params.perspective > 0.0);
}

fn is_cut_away(position: vec3f) -> bool {
    return dot(params.clip, vec4f(position, 1.0)) < 0.0;
}

// Returns the normal of the face itself, on the side of the eye.
fn face_normal(position: vec3f) -> vec3f {
    let normal = cross(dpdy(position) / params.pixel, dpdx(position) / params.pixel);
    return normal * inverseSqrt(dot(normal, normal) + 1e-20);
}

// Lights a surface with a studio that follows the camera: a warm key light with a soft highlight, a
// cool fill, and a sky. The key is near, so that flat faces get a gradient and parallel ones
// differ. The square root stands in for sRGB encoding.
fn lit(color: vec3f, position: vec3f, normal: vec3f) -> vec3f {
    let to_key = normalize(vec3f(-0.42, 0.52, -0.20) - clamp(position, vec3f(-0.6, -0.6, -1.6), vec3f(0.6, 0.6, -0.6)));
    let key = max(dot(normal, to_key), 0.0);
    let fill = max(dot(normal, vec3f(0.78, -0.10, 0.62)), 0.0);
    let sky = 0.5 + 0.5 * dot(normal, params.up);
    let light = vec3f(0.15, 0.16, 0.19) + 0.22 * sky + 0.10 * normal.z
        + vec3f(0.76, 0.73, 0.66) * key * (0.35 + 0.65 * key) + vec3f(0.13, 0.15, 0.19) * fill;
    // The blend of the key's direction and the eye's is near enough to their half vector.
    let gloss = saturate(dot(normal, (to_key + vec3f(0.0, 0.0, 1.0)) * 0.535) * 10.0 - 9.0);
    return color * sqrt(light) + 0.06 * gloss * gloss;
}

// Returns one in a dash, and zero between two. A dash takes `fraction` of the period. With no period it is always one.
fn hatch(along_px: f32, fraction: f32) -> f32 {
    return max(step(fract(along_px / (params.hatch_px + 1e-3)), fraction), step(params.hatch_px, 0.0));
}

// Returns the ramp's colour at a fraction of its length.
fn ramp_color(fraction: f32) -> vec3f {
    let at = clamp(fraction, 0.0, 1.0) * 4.0;
    var color = mix(params.ramp[0].rgb, params.ramp[1].rgb, select(saturate(at), step(0.99, at), params.ramp_has_step > 0.0));
    color = mix(color, params.ramp[2].rgb, saturate(at - 1.0));
    color = mix(color, params.ramp[3].rgb, saturate(at - 2.0));
    return mix(color, params.ramp[4].rgb, saturate(at - 3.0));
}
