// Texture, clarity and dehaze. photo/presence.py makes the grids, which lie over the sensor and the levels of light.
#include colour
#include images
#include tables
#include warp

fn dehazed(balanced: vec3f, haze: f32) -> vec3f {
    // No more can be taken away than the pixel has.
    let own = max(smallest(balanced / u.airlight), 0.0);
    let both = vec2f(0.9 * haze, own);
    let removed = 0.82 * max(u.dehaze, 0.0) * haze * own / sqrt(length(both * both) + 1e-12);
    let added = max(-u.dehaze, 0.0) * (0.04 + 0.5 * haze);
    let kept = 1.0 - min(removed, 0.7);
    let clear = (balanced - u.airlight * removed) / kept;
    // All the colour that this uncovers would be garish, and clouds would take the opposite of the haze's.
    let darkened = balanced * (1.0 - removed * dot(LUMINANCE, u.airlight) / max(dot(LUMINANCE, balanced), 1e-6)) / kept;
    return mix(mix(clear, darkened, min(0.4 + 0.6 * own * own, 1.0)), u.airlight, added);
}

fn shade(position: vec2f) -> vec4f {
    let texel = pixel(camera, u.camera_place, position);
    var balanced = texel.rgb * u.balance;
    let own = log2(max(dot(LUMINANCE, balanced), 0.0) + u.darkest);
    let at = vec3f((own - u.levels.x) / u.levels.y, sensor_at(position) / u.sensor_size);
    var stops = 0.0;
    if DETAIL {
        let fine = between_pixels(detail, vec4f(u.detail_corner, u.detail_place.zw), position / u.step).g;
        stops += u.texture * select(0.85, 1.5, u.texture > 0.0) * fine / (1.0 + 1.5 * abs(fine));
    }
    if CONTRASTS {
        stops += u.clarity * select(0.9, 1.5, u.clarity > 0.0) * in_volume(contrasts, at).r;
    }
    if HAZES {
        balanced = dehazed(balanced, in_volume(hazes, at).r);
    }
    return vec4f(balanced * exp2(stops) / u.balance, texel.a);
}
