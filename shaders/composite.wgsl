// Copies the finished picture into the window, with a line round the selected part.

struct Style {
    outline: vec3f,
    width_px: f32,
}

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var<uniform> style: Style;

override has_outline: bool = false;
override target_is_srgb: bool = false;

fn texel(at: vec2f) -> vec4f {
    return textureLoad(picture, vec2u(clamp(at, vec2f(0.0), vec2f(textureDimensions(picture)) - 1.0)), 0);
}

@fragment
fn copy(in: Point) -> @location(0) vec4f {
    let at = in.uv * vec2f(textureDimensions(picture));
    let here = texel(at);
    var color = here.rgb;
    if has_outline {
        // Alpha is zero on the selected part, so a pixel just outside it has a neighbour with less.
        let step = vec2f(style.width_px, 0.0);
        let nearby = min(min(texel(at + step.xy).a, texel(at - step.xy).a), min(texel(at + step.yx).a, texel(at - step.yx).a));
        color = mix(color, style.outline, saturate(here.a - nearby));
    }
    // The picture is already encoded. An sRGB target encodes what it is given, so for one it is decoded first.
    return vec4f(select(color, pow(color, vec3f(2.2)), target_is_srgb), 1.0);
}
