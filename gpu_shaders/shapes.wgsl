// The shapes of masks, each named and with parameters as in edit/masks.py. Places are in the sensor's pixels.
// The function `shade`, which combines them, is written for each edit by render/stages/masks.py.
#include warp

fn fade(t: f32) -> f32 {
    return 1.0 - smoothstep(0.0, 1.0, t);
}

fn linear(sensor: vec2f, start: vec2f, end: vec2f) -> f32 {
    let along = end - start;
    return fade(dot(sensor - start, along) / max(dot(along, along), 1e-6));
}

fn radial(sensor: vec2f, centre: vec2f, first_axis: vec2f, second_axis: vec2f, feather: f32) -> f32 {
    let a = first_axis - centre;
    let b = second_axis - centre;
    let p = sensor - centre;
    let radius = length(vec2f(p.x * b.y - p.y * b.x, a.x * p.y - a.y * p.x)) / max(abs(a.x * b.y - a.y * b.x), 1e-6);
    return fade((radius - 1.0) / max(feather, 1e-3) + 1.0);
}

fn add(before: f32, weight: f32) -> f32 {
    return before + weight - before * weight;
}

fn subtract(before: f32, weight: f32) -> f32 {
    return before * (1.0 - weight);
}

fn intersect(before: f32, weight: f32) -> f32 {
    return before * weight;
}
