// A vertex shader that covers a whole texture with one triangle, for filters and copies.

struct Point {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> Point {
    let uv = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0;
    return Point(vec4f(uv * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0), uv);
}
