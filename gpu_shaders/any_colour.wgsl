// Classical demosaic for X-Trans and other patterns, second pass: how far red and blue lie from green, averaged over
// sites that are near and whose green is alike. The site's own sample then gives the brightness.

var<private> site: vec2i;
var<private> centre: vec4f;
var<private> per_tolerance: f32;
var<private> sum = vec2f(0.0);
var<private> total = vec2f(1e-12);

fn add(x: i32, y: i32) {
    if x * x + y * y <= 10 {
        let texel = bitcast<vec4f>(textureLoad(greens, site + vec2i(x, y), 0));
        let unlikeness = (texel.y - centre.y) * per_tolerance;
        let weight = (1.0 - 0.05 * f32(x * x + y * y)) / (1.0 + unlikeness * unlikeness);
        let red_blue = select(vec2f(0.0), vec2f(weight), texel.zz == vec2f(0.0, 2.0));
        sum += red_blue * (texel.x - texel.y);
        total += red_blue;
    }
}

// The software adapter does not unroll loops.
fn add_row(y: i32) {
    add(-3, y); add(-2, y); add(-1, y); add(0, y); add(1, y); add(2, y); add(3, y);
}

fn shade(position: vec2f) -> vec4f {
    site = vec2i(position) + HALO;
    centre = bitcast<vec4f>(textureLoad(greens, site, 0));
    per_tolerance = 1.0 / (0.3 * abs(centre.y) + 0.01);
    add_row(-3); add_row(-2); add_row(-1); add_row(0); add_row(1); add_row(2); add_row(3);
    let differences = vec3f(sum / total, 0.0).xzy;
    let own = dot(differences, vec3f(centre.zzz == vec3f(0.0, 1.0, 2.0)));
    return vec4f((centre.x - own + differences) / u.balance, 1.0);
}
