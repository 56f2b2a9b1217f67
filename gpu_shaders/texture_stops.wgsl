// The light in stops, at 1 / `step` of the view's size. That leaves out the finest detail, which is mostly noise.
#include images

fn light_at(at: vec2f, x: f32, y: f32) -> f32 {
    return light_of(between_pixels(camera, vec4f(u.corner, u.camera_place.zw), at + vec2f(x, y)));
}

fn shade(position: vec2f) -> vec4f {
    let at = position * f32(STEP);
    var light = light_at(at, 0, 0);
    if STEP > 2 {
        light = (light_at(at, -1, -1) + light_at(at, 1, -1) + light_at(at, -1, 1) + light_at(at, 1, 1)) / 4.0;
    }
    return vec4f(log2(max(light, 0.0) + 0.006) + 2.0);
}
