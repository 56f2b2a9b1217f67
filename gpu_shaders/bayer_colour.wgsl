// Classical Bayer demosaic, second pass: red and blue, through their differences from green, which vary slowly.

fn difference_at(site: vec2i, x: i32, y: i32) -> f32 {
    let texel = bitcast<vec2f>(textureLoad(greens, site + vec2i(x, y), 0).xy);
    return texel.x - texel.y;
}

fn shade(position: vec2f) -> vec4f {
    let site = vec2i(position) + HALO;
    let centre = bitcast<vec2f>(textureLoad(greens, site, 0).xy);
    let own = centre.x - centre.y;
    let across = (difference_at(site, -1, 0) + difference_at(site, 1, 0)) / 2.0;
    let down = (difference_at(site, 0, -1) + difference_at(site, 0, 1)) / 2.0;
    let diagonal = (difference_at(site, -1, -1) + difference_at(site, 1, -1)
        + difference_at(site, -1, 1) + difference_at(site, 1, 1)) / 4.0;

    let in_red_line = ((site - vec2i(u.red_site)) & vec2i(1)) == vec2i(0);
    let in_red_row = select(vec2f(across, down), vec2f(own, diagonal), in_red_line.x);
    let in_blue_row = select(vec2f(diagonal, own), vec2f(down, across), in_red_line.x);
    let red_blue = select(in_blue_row, in_red_row, in_red_line.y);
    return vec4f((centre.y + vec3f(red_blue.x, 0.0, red_blue.y)) / u.balance, 1.0);
}
