// Draws the mesh itself. Alpha is zero on the selected part, which the composite pass outlines.

// One placement of a shape. It is `GpuInstance` in `app/gpu/plan.rs`.
struct Instance {
    @location(4) row_x: vec4f,
    @location(5) row_y: vec4f,
    @location(6) row_z: vec4f,
    @location(7) color: vec4f,
    // First -1 if the transform mirrors, or else 1. Then the bed's height above the eye, along `params.up`.
    @location(8) mirror_and_bed: vec2f,
}

struct Plain {
    @builtin(position) clip_position: vec4f,
    @location(0) position: vec3f,
    @location(1) @interpolate(flat, either) color: vec4f,
    @location(2) @interpolate(flat, either) mirror_and_bed: vec2f,
}

struct Rich {
    @builtin(position) clip_position: vec4f,
    @location(0) position: vec3f,
    @location(1) color: vec4f,
    @location(2) @interpolate(flat, either) mirror_and_bed: vec2f,
    @location(3) normal: vec3f,
    @location(4) uv: vec2f,
}

@group(1) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(1) var image_sampler: sampler;

fn placed(position: vec3f, instance: Instance) -> vec3f {
    return vec4f(position, 1.0) * mat3x4f(instance.row_x, instance.row_y, instance.row_z);
}

@vertex
fn plain_vertex(@location(0) local: vec3f, instance: Instance) -> Plain {
    let position = placed(local, instance);
    return Plain(params.projection * vec4f(pulled(position), 1.0), position, instance.color, instance.mirror_and_bed);
}

fn rich(local: vec3f, normal: vec4f, color: vec4f, uv: vec2f, instance: Instance) -> Rich {
    let position = placed(local, instance);
    // The matrix of cofactors transforms normals correctly even under an uneven scale.
    let size = length(instance.row_x.xyz) + length(instance.row_y.xyz) + length(instance.row_z.xyz);
    let x = instance.row_x.xyz / size;
    let y = instance.row_y.xyz / size;
    let z = instance.row_z.xyz / size;
    let turned = normal.xyz * mat3x3f(cross(y, z), cross(z, x), cross(x, y)) * instance.mirror_and_bed.x;
    return Rich(
        params.projection * vec4f(pulled(position), 1.0),
        position,
        vec4f(select(instance.color.rgb, color.rgb, color.a > 0.0), instance.color.a),
        instance.mirror_and_bed,
        turned * inverseSqrt(dot(turned, turned) + 1e-30),
        uv,
    );
}

@vertex
fn rich_vertex(@location(0) local: vec3f, @location(1) normal: vec4f, @location(2) color: vec4f, instance: Instance) -> Rich {
    return rich(local, normal, color, vec2f(0.0), instance);
}

@vertex
fn textured_vertex(
    @location(0) local: vec3f,
    @location(1) normal: vec4f,
    @location(2) color: vec4f,
    @location(3) uv: vec2f,
    instance: Instance,
) -> Rich {
    return rich(local, normal, color, uv, instance);
}

// Returns a fragment's colour, with overhangs and back faces marked. `face` is the face's normal,
// and `stored` is the smooth one, or zero.
fn shade(color: vec4f, position: vec3f, face: vec3f, stored: vec3f, mirror_and_bed: vec2f, front_facing: bool) -> vec4f {
    let is_front = front_facing == (mirror_and_bed.x > 0.0);
    var base = mix(color.rgb, params.map_base.rgb, params.map_base.a);
    let descent = -dot(face, params.up);
    if params.overhang_sine <= 1.0 && descent > 0.05 {
        let is_on_bed = dot(position, params.up) <= mirror_and_bed.y;
        let near_limit = mix(base, params.ramp[1].rgb, saturate(descent / params.overhang_sine));
        let past_limit = mix(params.ramp[3].rgb, params.ramp[4].rgb, saturate((descent - params.overhang_sine) / (1.001 - params.overhang_sine)));
        base = select(select(near_limit, past_limit, descent > params.overhang_sine), params.ramp[0].rgb, is_on_bed);
    }
    let normal = select(face, normalize(stored + face * 1e-6), is_front && dot(stored, stored) > 0.01);
    let shows_back = !is_front && params.back_color.a > 0.0;
    let shaded = lit(select(base, params.back_color.rgb, shows_back), position, normal);
    return vec4f(mix(shaded, params.fade.rgb, params.fade.a), color.a);
}

// Discarding is slow, so only pipelines for a section do it.
override has_section: bool = false;

@fragment
fn plain_fragment(in: Plain, @builtin(front_facing) front_facing: bool) -> @location(0) vec4f {
    let face = face_normal(in.position);
    if has_section && is_cut_away(in.position) {
        discard;
    }
    return shade(in.color, in.position, face, vec3f(0.0), in.mirror_and_bed, front_facing);
}

@fragment
fn rich_fragment(in: Rich, @builtin(front_facing) front_facing: bool) -> @location(0) vec4f {
    let face = face_normal(in.position);
    if has_section && is_cut_away(in.position) {
        discard;
    }
    return shade(in.color, in.position, face, in.normal, in.mirror_and_bed, front_facing);
}

@fragment
fn textured_fragment(in: Rich, @builtin(front_facing) front_facing: bool) -> @location(0) vec4f {
    let face = face_normal(in.position);
    let texel = textureSample(image, image_sampler, in.uv);
    if has_section && is_cut_away(in.position) {
        discard;
    }
    let color = in.color.rgb * mix(vec3f(0.8), texel.rgb, texel.a);
    return shade(vec4f(color, in.color.a), in.position, face, in.normal, in.mirror_and_bed, front_facing);
}

// Draws helper volumes, the old version in a comparison, and the inside of a faded model: clear in the middle, and
// denser towards their outline.
@fragment
fn glass_fragment(in: Plain) -> @location(0) vec4f {
    let face = face_normal(in.position);
    if has_section && is_cut_away(in.position) {
        discard;
    }
    return vec4f(lit(in.color.rgb, in.position, face), params.opacity * (1.6 - abs(face.z)));
}

@fragment
fn wire_fragment(in: Plain) -> @location(0) vec4f {
    if has_section && is_cut_away(in.position) {
        discard;
    }
    return vec4f(0.05, 0.06, 0.09, params.opacity);
}
