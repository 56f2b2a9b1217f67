// Dust is a faint, soft, dark patch. Each place is compared with a ring around it, and the difference is made large.
#include images

fn shade(position: vec2f) -> vec4f {
    var near = 0.0;
    var ring = 0.0;
    for (var turn = 0.0; turn < 6.2; turn += 0.7854) {
        let direction = vec2f(cos(turn), sin(turn));
        near += light_of(pixel(camera, u.camera_place, position + 1.2 * direction));
        ring += light_of(pixel(camera, u.camera_place, position + 12.0 * direction));
    }
    return vec4f(vec3f(saturate(0.7 + 12.0 * (near - ring) / (abs(ring) + 0.05))), 1.0);
}
