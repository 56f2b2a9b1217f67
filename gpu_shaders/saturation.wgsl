// Saturation, black and white, and the gamut's edge.

const WORKING_LUMINANCE = vec3f(0.2627, 0.678, 0.0593);  // Rec. 2020

// Pure blue light looks far brighter than its luminance, which a camera's matrix may even take below zero.
fn grey_of(rgb: vec3f) -> f32 {
    let both = max(vec2f(dot(WORKING_LUMINANCE, rgb), 0.3 * largest(rgb)), vec2f(0.0));
    return 0.998 * sqrt(length(both * both));
}

fn black_and_white(rgb: vec3f) -> vec3f {
    var grey = grey_of(rgb);
    if BANDS {
        let lab = oklab_of(max(rgb, vec3f(0.0)));
        grey *= exp2(1.8 * mix_for(lab).w * colourfulness(lab));
    }
    return vec3f(grey);
}

fn saturated(rgb: vec3f) -> vec3f {
    var gain = u.richness * (1.0 + u.saturation);
    if VIBRANT {
        let dullness = saturate(smallest(rgb) / max(largest(rgb), 1e-9));
        // Skin is orange, and shows too much saturation first.
        let skin = ease(6.0 * min(rgb.r - rgb.g, rgb.g - rgb.b) / max(rgb.r, 1e-9));
        gain *= 1.0 + u.vibrance * dullness * (1.0 - 0.6 * skin);
    }
    var grey = dot(WORKING_LUMINANCE, rgb);
    if DESATURATED {
        grey = select(grey, grey_of(rgb), gain < 1.0);
    }
    return mix(vec3f(grey), rgb, gain);
}

// Draws colours from near and beyond the gamut's edge inside it. Each channel is raised by itself: adding white to
// all of them would wash out the differences between things in pure blue light.
fn compress_gamut(rgb: vec3f, untouched: f32) -> vec3f {
    let knee = max(largest(rgb), 1e-9) * (1.0 - untouched);
    let excess = max(knee - rgb, vec3f(0.0));
    return rgb + excess - excess * knee / sqrt(knee * knee + excess * excess);
}
