// From linear camera RGB to the output's encoding. `shade`, at the end, gives the order.
// A slider's value is in `u` under its name in edit/adjustments.py, a percentage as a fraction. Masks have added to it.
#include images
#include warp

const WORKING_LUMINANCE = vec3f(0.2627, 0.678, 0.0593);  // Rec. 2020
const CAMERA_SATURATION = 1.08;  // Cameras' JPEGs are a little richer than the scene.
// What a mask's Temperature and Tint do to the camera's channels at 100. Luminance stays about the same.
const WARMER_STOPS = vec3f(0.45, -0.06, -0.7);
const PINKER_STOPS = vec3f(0.35, -0.14, 0.35);

fn largest(rgb: vec3f) -> f32 {
    return max(rgb.r, max(rgb.g, rgb.b));
}

fn smallest(rgb: vec3f) -> f32 {
    return min(rgb.r, min(rgb.g, rgb.b));
}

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
    let above_grey = guide.x * own + guide.y + u.exposure_ev + u.baseline_ev - log2(u.grey);
    return 2.2 * u.shadows * ease((0.8 - above_grey) / 5.0) + 2.0 * u.highlights * ease((above_grey + 0.3) / 4.5);
}

fn saturate_colour(rgb: vec3f) -> vec3f {
    let grey = dot(WORKING_LUMINANCE, rgb);
    let dullness = saturate(smallest(rgb) / max(largest(rgb), 1e-9));
    // Skin is orange, and shows too much saturation first.
    let skin = ease(6.0 * min(rgb.r - rgb.g, rgb.g - rgb.b) / max(rgb.r, 1e-9));
    let vibrance = 1.0 + u.vibrance * dullness * (1.0 - 0.6 * skin);
    return grey + (rgb - grey) * vibrance * CAMERA_SATURATION * (1.0 + u.saturation) * u.colourful;
}

// Draws colours from near and beyond the gamut's edge inside it, keeping their hue and their order.
fn compress_gamut(rgb: vec3f, untouched: f32) -> vec3f {
    let high = max(largest(rgb), 1e-9);
    let purity = max(1.0 - smallest(rgb) / high, 1e-6);
    let excess = max(purity - untouched, 0.0) / (1.0 - untouched);
    let fitted = min(purity, untouched) + (1.0 - untouched) * excess * inverseSqrt(1.0 + excess * excess);
    return high + (rgb - high) * fitted / purity;
}

// Scene light to display light, for two values at once: a film-like S with a long shoulder, then the user's shaping.
fn tone(scene: vec2f) -> vec2f {
    let odds = 0.21 * pow(max(scene, vec2f(1e-9)) / u.grey, vec2f(1.45 * exp2(0.6 * u.contrast)));
    var root = sqrt(1.05 * odds / (1.0 + odds));
    let darkness = max(1.0 - root, vec2f(0.0));
    root = saturate(root + 0.09 * u.blacks * darkness * darkness * darkness + 0.15 * u.whites * root * root * root);
    if CURVE {
        let points = f32(textureDimensions(curve).x);
        let at = (root * (points - 1.0) + 0.5) / points;
        root.x = textureSampleLevel(curve, bilinear, vec2f(at.x, 0.5), 0.0).r;
        root.y = textureSampleLevel(curve, bilinear, vec2f(at.y, 0.5), 0.0).r;
    }
    return root * root;
}

// The middle channel keeps its place between the other two, which holds the hue.
fn tone_colour(rgb: vec3f) -> vec3f {
    let high = largest(rgb);
    let low = smallest(rgb);
    // Like film, a very bright pure colour spills into the other channels; else it would be a flat slab.
    let spill = 0.1 * high * high / (high + 12.0 * u.grey);
    let ends = tone(vec2f(low + spill * (1.0 - low / max(high, 1e-9)), high));
    return ends.x + (ends.y - ends.x) * (rgb - low) / max(high - low, 1e-9);
}

fn encode(linear: vec3f) -> vec3f {
    let curved = (1.0 + u.encoding.y) * pow(max(linear, vec3f(1e-12)), vec3f(1.0 / u.encoding.x)) - u.encoding.y;
    return select(curved, u.encoding.z * linear, linear < vec3f(u.encoding.w));
}

fn warn_of_clipping(encoded: vec3f) -> vec3f {
    let warned = select(encoded, vec3f(0.1, 0.4, 1.0), largest(encoded) < 1.5 / 255.0);
    return select(warned, vec3f(1.0, 0.1, 0.1), smallest(encoded) > 253.5 / 255.0);
}

fn shade(position: vec2f) -> vec4f {
    var rgb = pixel(camera, u.camera_place, position).rgb;
    var stops = u.baseline_ev + u.exposure_ev + vignette_stops(position);
    if LOCAL_TONE {
        stops += local_stops(rgb, position);
    }
    if SHARPEN {
        rgb = sharpen(rgb, position);
    }
    if LOCAL_BALANCE {
        rgb *= exp2(u.temperature * WARMER_STOPS + u.tint * PINKER_STOPS);
    }
    let scene = compress_gamut(saturate_colour(u.working_from_camera * rgb * exp2(stops)), 0.85);
    let display = compress_gamut(u.output_from_working * tone_colour(scene), 0.93);
    var encoded = encode(saturate(display));
    if WARN_OF_CLIPPING {
        encoded = warn_of_clipping(encoded);
    }
    return vec4f(encoded, 1.0);
}
