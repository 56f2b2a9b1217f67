// The shapes of masks, each named and with parameters as in edit/masks.py. Places are in the sensor's pixels.
// The function `shade`, which combines them, is written for each edit by render/stages/masks.py.
#include colour
#include images
#include warp

// The balanced colour of the pixel, for the ranges. photo/ranges.py measures it in the same way.
var<private> seen: vec3f;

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
    // A shape with no area covers nothing.
    let scaled = length(vec2f(p.x * b.y - p.y * b.x, a.x * p.y - a.y * p.x)) + 1e-5;
    let radius = scaled / max(abs(a.x * b.y - a.y * b.x), 1e-6);
    return fade((radius - 1.0) / max(feather, 1e-3) + 1.0);
}

fn brush(sensor: vec2f, strokes: texture_2d<f32>) -> f32 {
    return textureSampleLevel(strokes, bilinear, sensor / u.sensor_size, 0.0).r;
}

fn object(sensor: vec2f, outline: texture_2d<f32>) -> f32 {
    return brush(sensor, outline);
}

fn luminance_range(sensor: vec2f, darkest: f32, brightest: f32, feather: f32) -> f32 {
    let tone = pow(clamp(dot(LUMINANCE, seen), 1e-9, 1.0), 1.0 / 2.4);
    return fade(max(darkest - tone, tone - brightest) / (0.002 + 0.15 * feather));
}

fn colour_range(sensor: vec2f, red: f32, blue: f32, reach: f32) -> f32 {
    let roots = sqrt(max(seen, vec3f(0.0)) + u.colour_floor);
    let shares = roots / dot(roots, vec3f(1.0));
    return fade(distance(shares, vec3f(red, 1.0 - red - blue, blue)) / (0.1 * reach) - 1.0);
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
