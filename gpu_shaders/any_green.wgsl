// Classical demosaic for X-Trans and other patterns, first pass: green, from the nearest greens in the row and in
// the column, favouring the direction in which they change less. Writes (sample, green, colour).
#include any_sites

// The nearest green that way, and how far it is.
fn nearest_green(site: vec2i, step: vec2i) -> vec2f {
    let next = site_at(site + step);
    return select(vec2f(site_at(site + 2 * step).x, 2.0), vec2f(next.x, 1.0), next.y == 1.0);
}

// Green along a line, and its slope.
fn along(site: vec2i, step: vec2i) -> vec2f {
    let before = nearest_green(site, -step);
    let after = nearest_green(site, step);
    return vec2f(before.x * after.y + after.x * before.y, abs(after.x - before.x)) / (before.y + after.y);
}

fn shade(position: vec2f) -> vec4f {
    let site = vec2i(position);
    let centre = site_at(site);
    let colour = centre.y;
    let own = centre.x * select(u.balance.b, u.balance.r, colour == 0.0);
    if colour == 1.0 {
        return vec4f(centre.xx, colour, 0.0);
    }
    let across = along(site, vec2i(1, 0));
    let down = along(site, vec2i(0, 1));
    // A line that runs through the site has no slope across it, but stands apart from the greens on both sides.
    let change = vec2f(across.y, down.y) + 0.25 * abs(own - vec2f(across.x, down.x));
    let weights = (change * change + 1e-12).yx;
    return vec4f(own, dot(vec2f(across.x, down.x), weights) / (weights.x + weights.y), colour, 0.0);
}
