// What is drawn on the mesh: thick lines, dots (lines of no length) and coloured faces.

struct Stroke {
    @builtin(position) clip_position: vec4f,
    @location(0) position: vec3f,
    @location(1) @interpolate(flat, either) color: vec4f,
    // The ends in pixels, so that the fragment can measure its distance from the line.
    @location(2) @interpolate(flat, either) ends: vec4f,
    @location(3) @interpolate(flat, either) radius: f32,
}

// This Z in view space lies just beyond the near plane.
const NEAREST: f32 = -0.0012;

fn to_view(local: vec3f) -> vec3f {
    return (params.view_from_local * vec4f(local, 1.0)).xyz;
}

fn to_pixels(clip: vec4f) -> vec2f {
    return (clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * params.size_px;
}

// Moves an end that is outside a plane along the line, onto the plane.
fn trimmed(end: vec3f, other: vec3f, plane: vec4f) -> vec3f {
    let here = dot(plane, vec4f(end, 1.0));
    let there = dot(plane, vec4f(other, 1.0));
    return select(end, mix(end, other, here / (here - there)), here < 0.0 && there >= 0.0);
}

fn trimmed_line(line: mat2x3f, plane: vec4f) -> mat2x3f {
    return mat2x3f(trimmed(line[0], line[1], plane), trimmed(line[1], line[0], plane));
}

// Places one corner of a quad that covers the line and its round ends on the screen.
@vertex
fn stroke_vertex(
    @builtin(vertex_index) corner: u32,
    @location(0) start: vec3f,
    @location(1) end: vec3f,
    @location(2) color: vec4f,
    @location(3) width: f32,
) -> Stroke {
    // In perspective, ends behind the eye or far off the screen have no useful place in pixels, so they are trimmed.
    // In an orthographic view the planes are multiplied by zero, which trims nothing. That avoids an `if`: Mesa 22's
    // software driver would compile a branch on `params` anew at each draw, and keep every copy.
    var line = mat2x3f(to_view(start), to_view(end));
    line = trimmed_line(line, vec4f(0.0, 0.0, -1.0, NEAREST) * params.perspective);
    line = trimmed_line(line, vec4f(1.0, 0.0, -4.0, 0.0) * params.perspective);
    line = trimmed_line(line, vec4f(-1.0, 0.0, -4.0, 0.0) * params.perspective);
    line = trimmed_line(line, vec4f(0.0, 1.0, -4.0, 0.0) * params.perspective);
    line = trimmed_line(line, vec4f(0.0, -1.0, -4.0, 0.0) * params.perspective);
    let a = line[0];
    let b = line[1];
    let clip_a = params.projection * vec4f(pulled(a), 1.0);
    let clip_b = params.projection * vec4f(pulled(b), 1.0);
    let ends = vec4f(to_pixels(clip_a), to_pixels(clip_b));
    let span = ends.zw - ends.xy;
    let along = select(vec2f(1.0, 0.0), normalize(span), dot(span, span) > 1e-6);
    let is_end = (corner & 2u) != 0u;
    let radius = width * params.scale * 0.5;
    let offset = (along * select(-1.0, 1.0, is_end) + vec2f(-along.y, along.x) * select(-1.0, 1.0, (corner & 1u) == 1u)) * (radius + 0.75);
    let clip = select(clip_a, clip_b, is_end);
    let moved = clip.xy + offset * vec2f(2.0, -2.0) / params.size_px * clip.w;
    return Stroke(vec4f(moved, clip.zw), select(a, b, is_end), color, ends, radius);
}

// Covers a pixel by its distance from the line, which smooths the edges and rounds the ends.
@fragment
fn stroke_fragment(in: Stroke) -> @location(0) vec4f {
    let span = in.ends.zw - in.ends.xy;
    let from_start = in.clip_position.xy - in.ends.xy;
    let gap = length(from_start - span * saturate(dot(from_start, span) / (dot(span, span) + 1e-6)));
    let cover = select(saturate(in.radius + 0.5 - gap), 0.0, is_cut_away(in.position));
    // Dashes follow the screen and not the line, so that they run on through many short lines.
    let dash = hatch(select(in.clip_position.y, in.clip_position.x, abs(span.x) > abs(span.y)), 0.55);
    return vec4f(in.color.rgb, in.color.a * params.opacity * cover * dash);
}

struct Face {
    @builtin(position) clip_position: vec4f,
    @location(0) position: vec3f,
    @location(1) @interpolate(flat, either) color: vec4f,
    @location(2) value: f32,
}

@vertex
fn face_vertex(@location(0) local: vec3f, @location(1) color: vec4f, @location(2) value: f32) -> Face {
    let position = to_view(local);
    return Face(params.projection * vec4f(pulled(position), 1.0), position, color, value);
}

@fragment
fn face_fragment(in: Face) -> @location(0) vec4f {
    let normal = face_normal(in.position);
    if is_cut_away(in.position) {
        discard;
    }
    let span = params.ramp_span.y - params.ramp_span.x;
    let color = select(in.color.rgb, ramp_color((in.value - params.ramp_span.x) / span), span > 0.0);
    // It gets less shading than the model, so that the colour stays the one in the legend.
    let shaded = mix(color, lit(color, in.position, normal), 0.6);
    return vec4f(shaded, in.color.a * params.opacity * hatch(in.clip_position.x + in.clip_position.y, 0.25));
}

struct Unlit {
    @builtin(position) clip_position: vec4f,
    @location(0) color: vec4f,
}

// Draws the plate and the shadow on it. A corner's value is its opacity.
@vertex
fn unlit_vertex(@location(0) local: vec3f, @location(1) color: vec4f, @location(2) value: f32) -> Unlit {
    return Unlit(params.projection * vec4f(pulled(to_view(local)), 1.0), vec4f(color.rgb, value));
}

@fragment
fn unlit_fragment(in: Unlit) -> @location(0) vec4f {
    return in.color;
}
