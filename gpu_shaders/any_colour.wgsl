// Classical demosaic for X-Trans and other patterns, second pass: how far red and blue lie from green, averaged over
// sites that are near and whose green is alike. The site's own sample then gives the brightness.

const REACH = 3;

fn shade(position: vec2f) -> vec4f {
    let site = vec2i(position) + HALO;
    let centre = bitcast<vec4f>(textureLoad(greens, site, 0));
    let per_tolerance = 1.0 / (0.3 * abs(centre.y) + 0.01);
    var sum = vec2f(0.0);
    var total = vec2f(1e-12);
    for (var y = -REACH; y <= REACH; y++) {
        for (var x = -REACH; x <= REACH; x++) {
            if x * x + y * y <= REACH * REACH + 1 {
                let texel = bitcast<vec4f>(textureLoad(greens, site + vec2i(x, y), 0));
                let unlikeness = (texel.y - centre.y) * per_tolerance;
                let weight = (1.0 - 0.05 * f32(x * x + y * y)) / (1.0 + unlikeness * unlikeness);
                let red_blue = select(vec2f(0.0), vec2f(weight), texel.zz == vec2f(0.0, 2.0));
                sum += red_blue * (texel.x - texel.y);
                total += red_blue;
            }
        }
    }
    let differences = vec3f(sum / total, 0.0).xzy;
    let own = dot(differences, vec3f(centre.zzz == vec3f(0.0, 1.0, 2.0)));
    return vec4f((centre.x - own + differences) / u.balance, 1.0);
}
