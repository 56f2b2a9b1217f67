// Reads a mosaic whose samples carry their colour as a multiple of COLOUR_STEP, which halves the loads.

// The sample, and its colour: 0 red, 1 green, 2 blue.
fn site_at(site: vec2i) -> vec2f {
    let marked = textureLoad(mosaic, site, 0).r;
    let colour = round(marked / f32(COLOUR_STEP));
    return vec2f(marked - colour * f32(COLOUR_STEP), colour);
}
