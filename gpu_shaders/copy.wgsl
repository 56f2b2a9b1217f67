// Camera RGB with nothing applied.
#include images

fn shade(position: vec2f) -> vec4f {
    return pixel(camera, u.camera_place, position);
}
