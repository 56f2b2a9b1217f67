// One direction of four Gaussian blurs of the light at once. It reads REACH pixels to either side.
#include images

fn tap(position: vec2f) -> vec4f {
    let texel = pixel(source, u.source_place, position);
    return select(texel, vec4f(light_of(texel)), ACROSS);
}

fn pair(position: vec2f, distance: i32, weight: vec4f) -> vec4f {
    if distance > REACH {
        return vec4f(0.0);
    }
    let offset = select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), ACROSS) * f32(distance);
    return weight * (tap(position - offset) + tap(position + offset));
}

fn shade(position: vec2f) -> vec4f {
    return u.weight_0 * tap(position)
        + pair(position, 1, u.weight_1) + pair(position, 2, u.weight_2) + pair(position, 3, u.weight_3)
        + pair(position, 4, u.weight_4) + pair(position, 5, u.weight_5) + pair(position, 6, u.weight_6)
        + pair(position, 7, u.weight_7) + pair(position, 8, u.weight_8);
}
