// Classical Bayer demosaic, first pass: green, interpolated along edges rather than across them.
// After Hamilton and Adams (US 5,629,734), with weights in place of their either-or. Writes (sample, green).

fn sample_at(site: vec2i, x: i32, y: i32) -> f32 {
    return textureLoad(mosaic, site + vec2i(x, y), 0).r;
}

fn shade(position: vec2f) -> vec4f {
    let site = vec2i(position);
    let from_red = (site - vec2i(u.red_site)) & vec2i(1);
    let own = sample_at(site, 0, 0);
    if from_red.x != from_red.y {
        return vec4f(own, own, 0.0, 0.0);
    }
    let balance = select(u.balance.b, u.balance.r, from_red.x == 0);
    // Each vector holds the horizontal and the vertical case.
    let before = vec2f(sample_at(site, -1, 0), sample_at(site, 0, -1));
    let after = vec2f(sample_at(site, 1, 0), sample_at(site, 0, 1));
    let outer = vec2f(sample_at(site, -2, 0), sample_at(site, 0, -2)) + vec2f(sample_at(site, 2, 0), sample_at(site, 0, 2));
    let curvature = (2.0 * own - outer) * balance;
    let first = sample_at(site, -1, -1);
    let last = sample_at(site, 1, 1);
    let corners = vec2f(sample_at(site, 1, -1), sample_at(site, -1, 1));

    let change = abs(before - after) + abs(curvature) + abs(first - corners) + abs(last - corners.yx);
    let weights = (change * change + 1e-12).yx;
    let green = dot((before + after) / 2.0 + curvature / 4.0, weights) / (weights.x + weights.y);
    return vec4f(own * balance, green, 0.0, 0.0);
}
