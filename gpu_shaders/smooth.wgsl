// Classical noise reduction: one level of an edge-avoiding à-trous filter (Dammertz and others, 2010).
#include images

fn shade(position: vec2f) -> vec4f {
    let own = pixel(camera, u.camera_place, position).rgb * u.balance;
    let luminance = dot(LUMINANCE, own);
    let variance = u.gain * max(luminance, 0.0) + u.read_variance;

    var colour_sum = vec4f(0.0);
    var luminance_sum = vec2f(0.0);
    for (var y = -1; y <= 1; y++) {
        for (var x = -1; x <= 1; x++) {
            let offset = pixel(camera, u.camera_place, position + vec2f(vec2i(x, y)) * u.step).rgb * u.balance - own;
            let brighter = dot(LUMINANCE, offset);
            let tinted = offset - brighter;
            let nearness = f32((2 - abs(x)) * (2 - abs(y)));
            let colour_distance = (dot(tinted, tinted) + brighter * brighter) / (60.0 * u.colour_smoothing * variance + 1e-14);
            let luminance_distance = brighter * brighter / (12.0 * u.luminance_smoothing * variance + 1e-14);
            colour_sum += vec4f(tinted, 1.0) * nearness * exp2(-colour_distance);
            luminance_sum += vec2f(brighter, 1.0) * nearness * exp2(-luminance_distance);
        }
    }
    return vec4f((own + colour_sum.rgb / colour_sum.a + luminance_sum.x / luminance_sum.y) / u.balance, 1.0);
}
