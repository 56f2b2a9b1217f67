// Classical demosaic for X-Trans and other patterns, second pass: red and blue, through their differences from
// green at sites that are near and whose green is alike.

fn shade(position: vec2f) -> vec4f {
    let site = vec2i(position) + HALO;
    let centre = textureLoad(greens, site, 0);
    let tolerance = 0.3 * abs(centre.y) + 0.01;
    var sum = vec2f(0.0);
    var total = vec2f(1e-12);
    for (var y = -REACH; y <= REACH; y++) {
        for (var x = -REACH; x <= REACH; x++) {
            let texel = textureLoad(greens, site + vec2i(x, y), 0);
            let unlikeness = (texel.y - centre.y) / tolerance;
            let weight = 1.0 / ((f32(x * x + y * y) + 1e-3) * (1.0 + unlikeness * unlikeness));
            let red_blue = select(vec2f(0.0), vec2f(weight), texel.zz == vec2f(0.0, 2.0));
            sum += red_blue * (texel.x - texel.y);
            total += red_blue;
        }
    }
    let differences = sum / total;
    return vec4f((centre.y + vec3f(differences.x, 0.0, differences.y)) / u.balance, 1.0);
}
