#include images
#include strength

fn shade(position: vec2f) -> vec4f {
    return grained(pixel(camera, u.camera_place, position));
}
