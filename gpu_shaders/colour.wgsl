// Small things that colour needs everywhere.

// An encoding is its gamma and offset, and the slope and end of its straight toe.
const SRGB = vec4f(2.4, 0.055, 12.92, 0.0031308);

fn largest(rgb: vec3f) -> f32 {
    return max(rgb.r, max(rgb.g, rgb.b));
}

fn smallest(rgb: vec3f) -> f32 {
    return min(rgb.r, min(rgb.g, rgb.b));
}

fn encode(linear: vec3f, encoding: vec4f) -> vec3f {
    let curved = (1.0 + encoding.y) * pow(max(linear, vec3f(1e-12)), vec3f(1.0 / encoding.x)) - encoding.y;
    return select(curved, encoding.z * linear, linear < vec3f(encoding.w));
}

fn decode_srgb(encoded: vec3f) -> vec3f {
    return select(pow((encoded + 0.055) / 1.055, vec3f(2.4)), encoded / 12.92, encoded < vec3f(0.04045));
}
