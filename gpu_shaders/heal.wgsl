// Covers spots with other parts of the picture.
#include images
#include warp

// A spot's row holds its area on the sensor, and the step to its source in the view.
fn pair(spot: i32, index: i32) -> vec2f {
    return vec2f(textureLoad(spots, vec2i(2 * index, spot), 0).r, textureLoad(spots, vec2i(2 * index + 1, spot), 0).r);
}

fn shade(position: vec2f) -> vec4f {
    var rgb = pixel(camera, u.camera_place, position);
    let candidates = vec2i(textureLoad(cells, vec2i(position / u.cell_side), 0).xy);
    for (var spot = candidates.x; spot < candidates.y; spot++) {
        let within = (sensor_at(position) - pair(spot, 0)) / pair(spot, 1) * u.patch_side;
        let corner = vec2f(vec2i(spot % PATCHES_IN_A_ROW, spot / PATCHES_IN_A_ROW)) * u.patch_side;
        // A patch covers nothing along its border.
        let at = corner + clamp(within, vec2f(0.5), vec2f(u.patch_side - 0.5));
        let fit = textureSampleLevel(patches, bilinear, at / vec2f(textureDimensions(patches)), 0.0);
        let taken = pixel(camera, u.camera_place, position + pair(spot, 2));
        rgb = mix(rgb, vec4f((taken.rgb + u.light_floor) * fit.rgb - u.light_floor, taken.a * dot(LUMINANCE, fit.rgb)), fit.a);
    }
    return rgb;
}
