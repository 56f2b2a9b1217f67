// From the scene's light to the display's.

fn vignette_stops(position: vec2f) -> f32 {
    let offset = (position - u.centre) / u.radius;
    return 2.0 * u.vignetting * dot(offset, offset);
}

// Nothing up to `start`, and then ever nearer to a slope of 1.
fn rise(stops: f32, start: f32, softness: f32) -> f32 {
    let above = max(stops - start, 0.0);
    return above * above / (above + softness);
}

// Judges by the surroundings' brightness, smoothed within edges, so that texture keeps its contrast.
fn local_stops(rgb: vec3f, sensor: vec2f) -> f32 {
    let guide = on_grid(surroundings, sensor);
    let own = log2(max(dot(LUMINANCE, rgb * u.balance), 0.0) + u.darkest);
    let around = guide.x * own + guide.y;
    let above_grey = around + u.exposure_ev + u.look_ev + u.baseline_ev - log2(u.grey);
    // Skin lies below where recovery sets in. The folds of white cloth, which the curve's shoulder flattens, are deepened.
    let folds = saturate(1.0 - 2.0 * guide.x) * (own - around) / (1.0 + abs(own - around));
    let recovery = 0.8 * rise(above_grey, 0.8, 2.4) - 0.55 * folds * ease((above_grey - 1.0) / 1.8);
    let highlights = select(recovery, 2.0 * ease((above_grey + 0.3) / 4.5), u.highlights > 0.0);
    return 2.2 * u.shadows * ease((0.8 - above_grey) / 5.0) + u.highlights * highlights;
}

// Lowering Whites works on the scene, so that what was beyond white comes back, and in its own colour.
fn with_lower_whites(rgb: vec3f) -> vec3f {
    let above_grey = log2(max(largest(rgb) / u.grey, 1.0));
    return rgb * exp2(0.55 * min(u.whites, 0.0) * rise(above_grey, 0.4, 3.0));
}

fn on_curve(table: texture_2d<f32>, roots: vec2f) -> vec2f {
    return vec2f(in_row(table, roots.x).r, in_row(table, roots.y).r);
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

// For a colour's lowest and highest channel at once.
fn tone(scene: vec2f) -> vec2f {
    let base = base_tone(scene);
    let darkness = max(1.0 - base, vec2f(0.0));
    // Raising Whites scales both alike, which keeps the colour until it clips.
    var root = saturate(base + 0.09 * u.blacks * darkness * darkness * darkness + 0.15 * max(u.whites, 0.0) * base * base.y * base.y);
    if CURVE {
        root = on_curve(curve, root);
    }
    return root * root;
}

// A display's blue is too dim to show form, so bright blue light pales. More green than red keeps it from lavender.
fn with_paler_blue(rgb: vec3f) -> vec3f {
    let purity = max(rgb.b - 2.5 * max(rgb.r, rgb.g), 0.0);
    let level = max(rgb.b, 0.0) / u.grey;
    return rgb + vec3f(0.22, 0.3, 0.0) * (purity * level * level / (9.0 + level * level * (1.0 + 0.14 * level)));
}

// The middle channel keeps its place between the other two, which holds the hue.
fn tone_colour(rgb: vec3f) -> vec3f {
    let high = largest(rgb);
    let low = smallest(rgb);
    // Like film, a very bright pure colour spills into the other channels; else it would be a flat slab.
    let spill = select(0.1 * high * (high - low) / (high + 12.0 * u.grey), 0.0, PROFILE_CURVE);
    let ends = tone(vec2f(low + spill, high));
    let places = (rgb - low) / max(high - low, 1e-9);
    // Only blue does not look the same when it is paler: it takes some green not to turn lavender.
    let paling = max(ends.x / max(ends.y, 1e-9) - low / max(high, 1e-9), 0.0);
    let blueness = max(places.b - max(places.r, places.g), 0.0);
    let greener = select(0.25 * paling * blueness * blueness, 0.0, PROFILE_CURVE);
    return ends.x + (places + vec3f(0.0, greener, 0.0)) * (ends.y - ends.x);
}
