// The tables of a camera profile (DNG specification 1.7, chapter 6).

// Noise lies below zero too, so it is the change that is added.
fn by_hsv_table(rgb: vec3f, table: texture_3d<f32>, encoded: bool) -> vec3f {
    let positive = max(rgb, vec3f(0.0));
    let value = largest(positive);
    let chroma = value - smallest(positive);
    let sides = (positive.gbr - positive.brg) / max(chroma, 1e-9) + vec3f(6.0, 2.0, 4.0);
    let hue = fract(select(select(sides.b, sides.g, positive.g == value), sides.r, positive.r == value) / 6.0);
    let saturation = chroma / max(value, 1e-9);
    let level = select(value, encode(vec3f(value), SRGB).x, encoded);
    let change = in_volume(table, vec3f(saturation, hue, min(level, 1.0)));

    let pure = saturate(abs(fract(hue + change.x / 360.0 + vec3f(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0);
    let scaled = select(level * change.z, decode(vec3f(level * change.z), SRGB).x, encoded);
    return rgb - positive + scaled * mix(vec3f(1.0), pure, min(saturation * change.y, 1.0));
}

fn local_gain(rgb: vec3f, sensor: vec2f) -> f32 {
    let nodes = vec3f(textureDimensions(gain_table));
    let level = saturate(dot(rgb, u.gain_colours) + dot(vec2f(smallest(rgb), largest(rgb)), u.gain_ends.xy));
    let cell = (sensor / u.sensor_size - u.gain_place.xy) / max(u.gain_place.zw, vec2f(1e-9));
    let at = vec3f(pow(max(level, 1e-9), u.gain_ends.z) * nodes.x, cell);
    return textureSampleLevel(gain_table, bilinear, (at + 0.5) / nodes, 0.0).r;
}

// From camera RGB to the working space, `stops` brighter than the profile has it.
fn scene_light(camera_rgb: vec3f, stops: f32, sensor: vec2f) -> vec3f {
    let working = u.working_from_camera * camera_rgb;
    if !(HUE_SAT_MAP || GAIN_TABLE || LOOK_TABLE) {
        return working * exp2(u.baseline_ev + stops);
    }
    var rgb = u.prophoto_from_working * working;
    if HUE_SAT_MAP {
        rgb = by_hsv_table(rgb, hue_sat_map, HUE_SAT_MAP_ENCODED);
    }
    rgb *= exp2(u.baseline_ev);
    if GAIN_TABLE {
        rgb *= local_gain(rgb, sensor);
    }
    rgb *= exp2(stops);
    if LOOK_TABLE {
        rgb = by_hsv_table(rgb, look_table, LOOK_TABLE_ENCODED);
    }
    return u.working_from_prophoto * rgb;
}
