// Covers spots with other parts of the picture. The function `shade` is written by render/stages/heal.py.
#include images
#include warp

// `bounds` and `source.xy` are in the view's pixels, `area` in the sensor's. `source.zw` is its cell in `patches`.
fn covered(before: vec4f, position: vec2f, bounds: vec4f, area: vec4f, source: vec4f) -> vec4f {
    if any(position < bounds.xy) || any(position > bounds.zw) {
        return before;
    }
    let within = clamp((sensor_at(position) - area.xy) / area.zw * u.patch_side, vec2f(0.5), vec2f(u.patch_side - 0.5));
    let at = (source.zw * u.patch_side + within) / vec2f(textureDimensions(patches));
    let fit = textureSampleLevel(patches, bilinear, at, 0.0);
    let taken = pixel(camera, u.camera_place, position + source.xy);
    return mix(before, vec4f((taken.rgb + u.light_floor) * fit.rgb - u.light_floor, taken.a), fit.a);
}
