// X-Trans and other patterns straight to half size, for reduced views. Colour comes from the 4×4 sites around a cell,
// and brightness from the cell's own four.
#include any_sites

struct Sums {
    samples: vec3f,
    counts: vec3f,
}

fn sum_of(corner: vec2i, a: vec2i, b: vec2i, c: vec2i, d: vec2i) -> Sums {
    let sites = transpose(mat4x2f(site_at(corner + a), site_at(corner + b), site_at(corner + c), site_at(corner + d)));
    let is_colour = mat3x4f(vec4f(sites[1] == vec4f(0.0)), vec4f(sites[1] == vec4f(1.0)), vec4f(sites[1] == vec4f(2.0)));
    return Sums(sites[0] * is_colour, vec4f(1.0) * is_colour);
}

fn shade(position: vec2f) -> vec4f {
    let cell = 2 * vec2i(position) + HALO;
    let own = sum_of(cell, vec2i(0, 0), vec2i(1, 0), vec2i(0, 1), vec2i(1, 1));
    let beside = sum_of(cell, vec2i(-1, 0), vec2i(2, 0), vec2i(-1, 1), vec2i(2, 1));
    let over = sum_of(cell, vec2i(0, -1), vec2i(1, -1), vec2i(0, 2), vec2i(1, 2));
    let corners = sum_of(cell, vec2i(-1, -1), vec2i(2, -1), vec2i(-1, 2), vec2i(2, 2));
    let around = (own.samples + 0.5 * (beside.samples + over.samples) + 0.15 * corners.samples)
        / (own.counts + 0.5 * (beside.counts + over.counts) + 0.15 * corners.counts + 1e-9);
    let detail = dot(own.samples - own.counts * around, u.balance) / 4.0;
    // Detail would pull a saturated channel back under the level at which it is rebuilt.
    return vec4f(select(around + detail / u.balance, around, around > vec3f(0.9)), 1.0);
}
