// Classical noise reduction: one level of an edge-avoiding à-trous filter (Dammertz and others, 2010).
#include images

var<private> own: vec3f;
// For colour and for luminance: how quickly a neighbour's weight falls with the square of its difference.
var<private> strictness: vec2f;
var<private> colour_sum = vec4f(0.0, 0.0, 0.0, 4.0);
var<private> luminance_sum = vec2f(0.0, 4.0);

fn add(position: vec2f, x: f32, y: f32) {
    let offset = pixel(camera, u.camera_place, position + vec2f(x, y) * u.step).rgb * u.balance - own;
    let brighter = dot(LUMINANCE, offset);
    let tinted = offset - brighter;
    let nearness = (2.0 - abs(x)) * (2.0 - abs(y));
    if SMOOTH_COLOUR {
        colour_sum += vec4f(tinted, 1.0) * (nearness * exp2((dot(tinted, tinted) + brighter * brighter) * strictness.x));
    }
    if SMOOTH_LUMINANCE {
        luminance_sum += vec2f(brighter, 1.0) * (nearness * exp2(brighter * brighter * strictness.y));
    }
}

fn shade(position: vec2f) -> vec4f {
    own = pixel(camera, u.camera_place, position).rgb * u.balance;
    let variance = u.gain * max(dot(LUMINANCE, own), 0.0) + u.read_variance;
    strictness = -1.0 / (vec2f(60.0 * u.colour_smoothing, 12.0 * u.luminance_smoothing) * variance + 1e-14);
    // The software adapter does not unroll loops.
    add(position, -1, -1);
    add(position, 0, -1);
    add(position, 1, -1);
    add(position, -1, 0);
    add(position, 1, 0);
    add(position, -1, 1);
    add(position, 0, 1);
    add(position, 1, 1);
    return vec4f((own + colour_sum.rgb / colour_sum.a + luminance_sum.x / luminance_sum.y) / u.balance, 1.0);
}
