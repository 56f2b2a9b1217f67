// Undoes a Gaussian blur by a polynomial in that blur (Delbracio and others, 2021). `blurs` has its first three powers.
#include images

fn light_at(position: vec2f, x: f32, y: f32) -> f32 {
    return light_of(pixel(camera, u.camera_place, position + vec2f(x, y)));
}

fn shade(position: vec2f) -> vec4f {
    let texel = pixel(camera, u.camera_place, position);
    let own = light_of(texel);
    let blurred = pixel(blurs, u.blurs_place, position).rgb;
    let restored = own + u.capture_sharpening * (3.0 * own - dot(vec3f(6.0, -4.0, 1.0), blurred));
    // An edge may get as steep as it likes. Little is let past its two sides, which would be a rim.
    let near = vec4f(light_at(position, -1, 0), light_at(position, 1, 0), light_at(position, 0, -1), light_at(position, 0, 1));
    let darkest = min(min(min(near.x, near.y), min(near.z, near.w)), own);
    let brightest = max(max(max(near.x, near.y), max(near.z, near.w)), own);
    let within = clamp(restored, darkest, brightest);
    let level = abs(own) + 0.004;
    let beyond = (restored - within) / level;
    return vec4f(texel.rgb * (1.0 + (within - own) / level + beyond / (1.0 + 4.0 * abs(beyond))), texel.a);
}
