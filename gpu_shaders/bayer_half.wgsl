// A Bayer mosaic straight to half size, for reduced views: a third of the work of demosaicing and then halving.

fn sample_at(site: vec2i) -> f32 {
    return textureLoad(mosaic, site, 0).r;
}

// Red and blue lie in corners of the 2×2 cell, so each is interpolated to its middle.
fn centred(site: vec2i, inward: vec2i) -> f32 {
    let beside = sample_at(site + vec2i(2 * inward.x, 0)) + sample_at(site + vec2i(0, 2 * inward.y));
    return (9.0 * sample_at(site) + 3.0 * beside + sample_at(site + 2 * inward)) / 16.0;
}

fn shade(position: vec2f) -> vec4f {
    let cell = 2 * vec2i(position) + HALO;
    let red = vec2i(u.red_site);
    let inward = 1 - 2 * red;
    let green = (sample_at(cell + vec2i(red.x, 1 - red.y)) + sample_at(cell + vec2i(1 - red.x, red.y))) / 2.0;
    return vec4f(centred(cell + red, inward), green, centred(cell + 1 - red, -inward), 1.0);
}
