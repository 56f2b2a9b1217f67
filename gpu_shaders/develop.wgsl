// From linear camera RGB to the output's encoding. `shade`, at the end, gives the order.
// A slider's value is in `u` under its name in edit/adjustments.py, a percentage as a fraction. Masks have added to it.
#include images
#include warp
#include profile

const WORKING_LUMINANCE = vec3f(0.2627, 0.678, 0.0593);  // Rec. 2020
// What a mask's Temperature and Tint do to the camera's channels at 100. Luminance stays about the same.
const WARMER_STOPS = vec3f(0.45, -0.06, -0.7);
const PINKER_STOPS = vec3f(0.35, -0.14, 0.35);

fn ease(t: f32) -> f32 {
    let clamped = saturate(t);
    return clamped * clamped * (3.0 - 2.0 * clamped);
}

// The plain sum of the channels is the least noisy measure of light, whatever its colour.
fn light_at(site: vec2f, x: f32, y: f32) -> f32 {
    return dot(pixel(camera, u.camera_place, site + vec2f(x, y)).rgb, vec3f(1.0));
}

// An unsharp mask that scales all channels alike, so that colours stay, and levels off at strong edges.
fn sharpen(rgb: vec3f, site: vec2f) -> vec3f {
    let own = dot(rgb, vec3f(1.0));
    let around = (light_at(site, -1, 0) + light_at(site, 1, 0) + light_at(site, 0, -1) + light_at(site, 0, 1)) / 4.0;
    let detail = 2.0 * u.sharpening * (own - around) / (abs(own + around) / 2.0 + 0.008);
    return rgb * (1.0 + detail / (1.0 + 2.5 * abs(detail)));
}

fn vignette_stops(position: vec2f) -> f32 {
    let offset = (position - u.centre) / u.radius;
    return 2.0 * u.vignetting * dot(offset, offset);
}

// Judges by the surroundings' brightness, smoothed within edges, so that texture keeps its contrast.
fn local_stops(rgb: vec3f, position: vec2f) -> f32 {
    let guide = on_grid(surroundings, sensor_at(position));
    let own = log2(max(dot(LUMINANCE, rgb * u.balance), 0.0) + u.darkest);
    let above_grey = guide.x * own + guide.y + u.exposure_ev + u.look_ev + u.baseline_ev - log2(u.grey);
    return 2.2 * u.shadows * ease((0.8 - above_grey) / 5.0) + 2.0 * u.highlights * ease((above_grey + 0.3) / 4.5);
}

fn saturate_colour(rgb: vec3f) -> vec3f {
    let grey = dot(WORKING_LUMINANCE, rgb);
    let dullness = saturate(smallest(rgb) / max(largest(rgb), 1e-9));
    // Skin is orange, and shows too much saturation first.
    let skin = ease(6.0 * min(rgb.r - rgb.g, rgb.g - rgb.b) / max(rgb.r, 1e-9));
    let vibrance = 1.0 + u.vibrance * dullness * (1.0 - 0.6 * skin);
    return grey + (rgb - grey) * vibrance * u.richness * (1.0 + u.saturation) * u.colourful;
}

// Draws colours from near and beyond the gamut's edge inside it, keeping their hue and their order.
fn compress_gamut(rgb: vec3f, untouched: f32) -> vec3f {
    let high = max(largest(rgb), 1e-9);
    let purity = max(1.0 - smallest(rgb) / high, 1e-6);
    let excess = max(purity - untouched, 0.0) / (1.0 - untouched);
    let fitted = min(purity, untouched) + (1.0 - untouched) * excess * inverseSqrt(1.0 + excess * excess);
    return high + (rgb - high) * fitted / purity;
}

fn on_curve(table: texture_2d<f32>, roots: vec2f) -> vec2f {
    let points = f32(textureDimensions(table).x);
    let at = (roots * (points - 1.0) + 0.5) / points;
    let first = textureSampleLevel(table, bilinear, vec2f(at.x, 0.5), 0.0).r;
    return vec2f(first, textureSampleLevel(table, bilinear, vec2f(at.y, 0.5), 0.0).r);
}

// The root of the display's light: by the profile's curve, or else by a film-like S with a long shoulder.
fn base_tone(scene: vec2f) -> vec2f {
    let over_grey = max(scene, vec2f(1e-9)) / u.grey;
    if PROFILE_CURVE {
        return on_curve(profile_curve, sqrt(u.grey * pow(over_grey, vec2f(exp2(0.6 * u.contrast)))));
    }
    let odds = 0.21 * pow(over_grey, vec2f(1.45 * exp2(0.6 * u.contrast)));
    return sqrt(1.05 * odds / (1.0 + odds));
}

// Scene light to display light, for two values at once.
fn tone(scene: vec2f) -> vec2f {
    var root = base_tone(scene);
    let darkness = max(1.0 - root, vec2f(0.0));
    root = saturate(root + 0.09 * u.blacks * darkness * darkness * darkness + 0.15 * u.whites * root * root * root);
    if CURVE {
        root = on_curve(curve, root);
    }
    return root * root;
}

// The middle channel keeps its place between the other two, which holds the hue.
fn tone_colour(rgb: vec3f) -> vec3f {
    let high = largest(rgb);
    let low = smallest(rgb);
    // Like film, a very bright pure colour spills into the other channels; else it would be a flat slab.
    let spill = select(0.1 * high * high / (high + 12.0 * u.grey), 0.0, PROFILE_CURVE);
    let ends = tone(vec2f(low + spill * (1.0 - low / max(high, 1e-9)), high));
    return ends.x + (ends.y - ends.x) * (rgb - low) / max(high - low, 1e-9);
}

fn warn_of_clipping(encoded: vec3f) -> vec3f {
    let warned = select(encoded, vec3f(0.1, 0.4, 1.0), largest(encoded) < 1.5 / 255.0);
    return select(warned, vec3f(1.0, 0.1, 0.1), smallest(encoded) > 253.5 / 255.0);
}

// Dust is a faint, soft, dark patch. Each place is compared with a ring around it, and the difference is made large.
fn dust_at(site: vec2f) -> f32 {
    var near = 0.0;
    var ring = 0.0;
    for (var turn = 0.0; turn < 6.2; turn += 0.7854) {
        near += light_at(site, 1.2 * cos(turn), 1.2 * sin(turn));
        ring += light_at(site, 12.0 * cos(turn), 12.0 * sin(turn));
    }
    return saturate(0.7 + 12.0 * (near - ring) / (abs(ring) + 0.05));
}

fn shade(position: vec2f) -> vec4f {
    if REVEAL_DUST {
        return vec4f(vec3f(dust_at(position)), 1.0);
    }
    var rgb = pixel(camera, u.camera_place, position).rgb;
    var stops = u.look_ev + u.exposure_ev + vignette_stops(position);
    if LOCAL_TONE {
        stops += local_stops(rgb, position);
    }
    if SHARPEN {
        rgb = sharpen(rgb, position);
    }
    if LOCAL_BALANCE {
        rgb *= exp2(u.temperature * WARMER_STOPS + u.tint * PINKER_STOPS);
    }
    let scene = compress_gamut(saturate_colour(scene_light(rgb, stops, position)), 0.85);
    var display = compress_gamut(u.output_from_working * tone_colour(scene), 0.93);
    if CAMERA_LOOK {
        display = as_the_camera(display);
    }
    var encoded = encode(saturate(display), u.encoding);
    if OVERLAY {
        encoded = mix(encoded, vec3f(1.0, 0.15, 0.15), 0.55 * pixel(overlay, u.overlay_place, position).r);
    }
    if WARN_OF_CLIPPING {
        encoded = warn_of_clipping(encoded);
    }
    return vec4f(encoded, 1.0);
}
