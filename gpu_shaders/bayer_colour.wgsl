// Classical Bayer demosaic, second pass: red and blue, through their differences from green, which vary slowly.

fn shade(position: vec2f) -> vec4f {
    let at = position + u.corner;
    let site = vec2i(at);
    let size = 2.0 * vec2f(textureDimensions(blocks));
    // Red lies half a pixel before its block's centre, and blue as far after it.
    let for_red = textureSampleLevel(blocks, bilinear, (at + 0.5) / size, 0.0);
    let for_blue = textureSampleLevel(blocks, bilinear, (at - 0.5) / size, 0.0);
    let pair = textureLoad(pairs, vec2i(site.x >> 1u, site.y), 0);
    let odd = (site & vec2i(1)) == vec2i(1);
    let green = select(select(for_red.z, pair.y, odd.x), select(pair.x, for_blue.w, odd.x), odd.y);
    return vec4f((green + vec3f(for_red.x, 0.0, for_blue.y)) / u.balance, 1.0);
}
