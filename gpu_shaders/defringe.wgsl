// A fringe is a thin rim at a strong edge, more purple or green than what lies on both sides of it.
#include colour
#include images

// How purple and how green a colour is, and its light.
fn judged(texel: vec4f) -> vec3f {
    let rgb = max(texel.rgb * u.balance, vec3f(0.0));
    let light = rgb.r + rgb.g + rgb.b + 0.01;
    let over_green = rgb.rb - rgb.g;
    let purple = min(over_green.x + 0.2 * over_green.y, over_green.y + 0.25 * over_green.x);
    return vec3f(max(vec2f(purple, -max(over_green.x, 0.5 * (over_green.x + over_green.y))), vec2f(0.0)) / light, light);
}

// The larger of each on the two sides, and the lesser light.
fn sides(position: vec2f, x: f32, y: f32) -> vec4f {
    let first = judged(pixel(camera, u.camera_place, position + u.reach * vec2f(x, y)));
    let second = judged(pixel(camera, u.camera_place, position - u.reach * vec2f(x, y)));
    return vec4f(max(first, second), min(first.z, second.z));
}

fn shade(position: vec2f) -> vec4f {
    let texel = pixel(camera, u.camera_place, position);
    let own = judged(texel);
    let a = sides(position, 1.0, 0.0);
    let b = sides(position, 0.0, 1.0);
    let c = sides(position, 0.71, 0.71);
    let d = sides(position, 0.71, -0.71);
    // Along a rim both sides have its colour too, so the direction across it is the one with least.
    let least = min(min(a, b), min(c, d));
    let stops = log2(max(max(max(a.z, b.z), max(c.z, d.z)), own.z) / min(least.w, own.z));
    let amounts = vec2f(u.purple_fringe, u.green_fringe);
    let at_edge = saturate(stops - 2.0 + 1.6 * amounts) * saturate(4.0 * amounts);
    let excess = at_edge * max(own.xy - least.xy, vec2f(0.0)) / (own.xy + 0.004);
    let balanced = texel.rgb * u.balance;
    return vec4f(mix(balanced, vec3f(dot(LUMINANCE, balanced)), max(excess.x, excess.y)) / u.balance, texel.a);
}
