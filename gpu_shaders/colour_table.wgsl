// Bakes the mixer, the grading wheels and the three curves into a cube of what they add to an encoded colour.
#include colour
#include tables
#include oklab

fn rgb_of(lab: vec3f) -> vec3f {
    let roots = u.roots_from_oklab * lab;
    return u.rgb_from_cones * (roots * roots * roots);
}

// Gives up chroma, and neither hue nor lightness. The slack bridges a dent in the gamut next to pure blue.
fn inside_gamut(lab: vec3f) -> vec3f {
    var share = 1.0;
    var change = 0.5;
    for (var round = 0; round < 11; round++) {
        let rgb = rgb_of(vec3f(lab.x, share * lab.yz));
        let inside = smallest(rgb) > -0.004 * largest(rgb) && largest(rgb) < 1.002;
        share = min(share + select(-change, change, inside), 1.0);
        change /= 2.0;
    }
    return saturate(rgb_of(vec3f(lab.x, share * lab.yz)));
}

fn mixed(lab: vec3f, purity: f32) -> vec3f {
    let sliders = mix_for(lab);
    let turned = mat2x2f(cos(sliders.x), sin(sliders.x), -sin(sliders.x), cos(sliders.x)) * lab.yz;
    let saturation = 1.0 + sliders.y * select(1.0, 1.0 - 0.8 * purity, sliders.y > 0.0);
    let luminance = sliders.z * colourfulness(lab);
    let gain = 1.0 + luminance * select(0.27, 0.6 * (1.0 - lab.x), luminance > 0.0);
    return vec3f(lab.x * gain, turned * saturation * sqrt(gain));
}

fn graded(lab: vec3f) -> vec3f {
    return lab + in_row(grading, lab.x).xyz;
}

// The curves are in sRGB whatever the output's space is. What lies beyond sRGB stays that far beyond it.
fn curved(rgb: vec3f) -> vec3f {
    let srgb = u.srgb_from_rgb * rgb;
    let encoded = encode(saturate(srgb), SRGB);
    return u.rgb_from_srgb * (decode(encoded + on_curves(curves, encoded), SRGB) + srgb - saturate(srgb));
}

fn shade(position: vec2f) -> vec4f {
    let slice = floor(position / u.side);
    let node = vec3f(floor(position) - slice * u.side, slice.x * f32(CUBE_SLICES) + slice.y);
    let encoded = saturate(node / (u.side - 1.0));
    let purity = 1.0 - smallest(encoded) / max(largest(encoded), 1e-6);
    var lab = graded(mixed(oklab_of(decode(encoded, u.encoding)), purity));
    lab.x = saturate(lab.x);
    return vec4f(encode(saturate(curved(inside_gamut(lab))), u.encoding) - encoded, 1.0);
}
