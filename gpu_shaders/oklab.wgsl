// Oklab (Ottosson, 2020), in which a hue looks the same at every lightness and chroma, and the mixer's bands in it.

fn oklab_of(rgb: vec3f) -> vec3f {
    return u.oklab_from_roots * pow(max(u.cones_from_rgb * rgb, vec3f(1e-12)), vec3f(1.0 / 3.0));
}

// What the mixer does to this hue: the turn in radians, and its other three sliders.
fn mix_for(lab: vec3f) -> vec4f {
    return in_row(bands, fract(atan2(lab.z, lab.y + 1e-9) / 6.2831853));
}

// A grey has no hue to go by, and that of a nearly black pixel is noise.
fn colourfulness(lab: vec3f) -> f32 {
    let chroma = length(lab.yz) / (lab.x + 0.1);
    return chroma * chroma / (chroma * chroma + 0.003);
}
