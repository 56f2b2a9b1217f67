// One direction of a bilateral filter. It gives the smoothed stops, and how far the original ones lie above them.
#include images

// The weighted difference from `own`, and the weight.
fn tap(position: vec2f, own: f32, nearness: f32) -> vec2f {
    let difference = pixel(source, u.source_place, position).r - own;
    let unlike = 1.0 + 2.5 * difference * difference;
    return vec2f(difference, 1.0) * nearness / (unlike * unlike * unlike);
}

fn pair(position: vec2f, own: f32, distance: i32, nearness: f32) -> vec2f {
    if distance > REACH {
        return vec2f(0.0);
    }
    let offset = select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), ACROSS) * f32(distance);
    return tap(position - offset, own, nearness) + tap(position + offset, own, nearness);
}

fn shade(position: vec2f) -> vec4f {
    let texel = pixel(source, u.source_place, position);
    let own = texel.r;
    let sum = vec2f(0.0, u.weight_0)
        + pair(position, own, 1, u.weight_1) + pair(position, own, 2, u.weight_2) + pair(position, own, 3, u.weight_3)
        + pair(position, own, 4, u.weight_4) + pair(position, own, 5, u.weight_5) + pair(position, own, 6, u.weight_6)
        + pair(position, own, 7, u.weight_7) + pair(position, own, 8, u.weight_8);
    let change = sum.x / sum.y;
    return vec4f(own + change, select(texel.g, 0.0, ACROSS) - change, 0.0, 1.0);
}
