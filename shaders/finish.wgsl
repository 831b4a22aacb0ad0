// The filters that finish a refined picture from its depths: ambient occlusion, feature edges and
// silhouettes. They run in the order `occlusion`, `blur`, `darken` and, after the lines,
// `downsample`.

@group(1) @binding(0) var depths: texture_2d<f32>;
@group(1) @binding(1) var source: texture_2d<f32>;
@group(1) @binding(2) var smoothly: sampler;

const OCCLUSION_SAMPLES: u32 = 12u;
const GOLDEN_ANGLE: f32 = 2.399963;

// Returns a pixel's depth. The greater is the nearer, and zero is the background.
fn depth_at(pixel: vec2f) -> f32 {
    return textureLoad(depths, vec2u(clamp(pixel, vec2f(0.0), params.size_px - 1.0)), 0).r;
}

// Returns the point in view space that a pixel shows.
fn position_of(pixel: vec2f, depth: f32) -> vec3f {
    let ratio = params.depth_to_z.xz + params.depth_to_z.yw * max(depth, 1e-6);
    let z = ratio.x / ratio.y;
    let ray = params.pixel_rays.xy + (floor(pixel) + 0.5) * params.pixel_rays.zw;
    return vec3f(ray * mix(1.0, -z, params.perspective), z);
}

fn position_at(pixel: vec2f) -> vec3f {
    return position_of(pixel, depth_at(pixel));
}

// Returns the direction along the surface, going by whichever neighbour is not across a silhouette.
fn tangent(pixel: vec2f, here: vec3f, step: vec2f) -> vec3f {
    let ahead = position_at(pixel + step) - here;
    let behind = here - position_at(pixel - step);
    return normalize(select(behind, ahead, abs(ahead.z) < abs(behind.z)));
}

// Writes the hidden fraction of the sky into the red channel. Green is one wherever there is a surface.
// The samples lie on a spiral that turns from pixel to pixel in a pattern of four by four, which
// `blur` averages out.
@fragment
fn occlusion(in: Point) -> @location(0) vec4f {
    let pixel = in.uv * params.size_px;
    let depth = depth_at(pixel);
    if depth == 0.0 {
        return vec4f(0.0);
    }
    let here = position_of(pixel, depth);
    let normal = normalize(cross(tangent(pixel, here, vec2f(0.0, 2.0)), tangent(pixel, here, vec2f(2.0, 0.0))));
    let cell = vec2u(in.pixel.xy) & vec2u(3u);
    let turn = f32(cell.x + 4u * cell.y);
    let radius = params.occlusion_px * params.pixel * mix(1.0, -here.z, params.perspective);
    let rotation = mat2x2f(cos(GOLDEN_ANGLE), sin(GOLDEN_ANGLE), -sin(GOLDEN_ANGLE), cos(GOLDEN_ANGLE));
    var direction = vec2f(cos(turn * 2.749), sin(turn * 2.749));
    var hidden = 0.0;
    for (var index = 0u; index < OCCLUSION_SAMPLES; index++) {
        let out = (f32(index) + (turn + 0.5) / 16.0) / f32(OCCLUSION_SAMPLES);
        let to = position_at(pixel + direction * (3.0 + params.occlusion_px * out * sqrt(out))) - here;
        let distance = length(to);
        // What floats far in front hides little of the sky.
        hidden += saturate(dot(to, normal) / distance - 0.1) * saturate(1.3 - distance / (3.5 * radius));
        direction = rotation * direction;
    }
    return vec4f(hidden / f32(OCCLUSION_SAMPLES), 1.0, 0.0, 0.0);
}

// Averages the occlusion over four by four pixels, leaving out the background. Each filtered read
// takes in four of them.
@fragment
fn blur(in: Point) -> @location(0) vec4f {
    let step = 1.0 / vec2f(textureDimensions(source));
    var sum = vec2f(0.0);
    for (var corner = 0u; corner < 4u; corner++) {
        let offset = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 0.5;
        sum += textureSampleLevel(source, smoothly, in.uv + offset * step, 0.0).rg;
    }
    return vec4f(sum.x / max(sum.y, 1e-3), 0.0, 0.0, 0.0);
}

// Returns zero where the surface runs straight through the pixel, and up to one at a crease or a
// silhouette.
fn bend_along(pixel: vec2f, here: vec3f, step: vec2f) -> f32 {
    let ahead = position_at(pixel + step) - here;
    let behind = here - position_at(pixel - step);
    let cosine = dot(ahead, behind) * inverseSqrt(dot(ahead, ahead) * dot(behind, behind));
    return saturate((0.93 - cosine) * 4.0);
}

fn bend(pixel: vec2f, here: vec3f, width: f32) -> f32 {
    return max(bend_along(pixel, here, vec2f(width, 0.0)), bend_along(pixel, here, vec2f(0.0, width)));
}

// Writes the factor by which the picture is darkened. `params.opacity` is the edges' strength.
@fragment
fn darken(in: Point) -> @location(0) vec4f {
    let pixel = in.pixel.xy;
    let depth = depth_at(pixel);
    if depth == 0.0 {
        return vec4f(1.0);
    }
    let here = position_of(pixel, depth);
    let width = max(1.0, round(params.scale * 0.6));
    var edge = bend(pixel, here, width);
    if edge > 0.0 {
        // A true crease also bends over a wider span, where a scan's roughness evens out.
        edge *= bend(pixel, here, 4.0 * width);
    }
    let open = 1.0 - min(1.25 * textureSampleLevel(source, smoothly, in.uv, 0.0).r, 0.55) * (1.0 - params.fade.a);
    return vec4f(vec3f(open * (1.0 - params.opacity * edge)), 1.0);
}

// Shrinks a supersampled picture to its final size. A filtered read between four pixels is their mean.
@fragment
fn downsample(in: Point) -> @location(0) vec4f {
    return textureSampleLevel(source, smoothly, in.uv, 0.0);
}
