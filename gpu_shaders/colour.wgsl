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

fn decode(encoded: vec3f, encoding: vec4f) -> vec3f {
    let curved = pow(max((encoded + encoding.y) / (1.0 + encoding.y), vec3f(1e-12)), vec3f(encoding.x));
    return select(curved, encoded / max(encoding.z, 1e-6), encoded < vec3f(encoding.z * encoding.w));
}

fn ease(t: f32) -> f32 {
    let clamped = saturate(t);
    return clamped * clamped * (3.0 - 2.0 * clamped);
}
