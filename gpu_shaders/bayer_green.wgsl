// Classical Bayer demosaic, first pass: green, interpolated along edges rather than across them.
// After Hamilton and Adams (US 5,629,734), with weights in place of their either-or.
// A texel is one RGGB block. It gets red and blue less their greens, and then those greens.

// Two samples side by side, `x` blocks to the right and `y` rows down.
fn pair_at(block: vec2i, x: i32, y: i32) -> vec2f {
    return textureLoad(pairs, vec2i(block.x + x, 2 * block.y + y), 0).xy;
}

// Each vector holds the horizontal and the vertical case; `diagonal` and `corners` hold the four samples between.
fn green(own: f32, balance: f32, before: vec2f, after: vec2f, outer: vec2f, diagonal: vec2f, corners: vec2f) -> f32 {
    let curvature = (2.0 * own - outer) * balance;
    let change = abs(before - after) + abs(curvature) + abs(diagonal.x - corners) + abs(diagonal.y - corners.yx);
    let weights = (change * change + 1e-12).yx;
    return dot((before + after) / 2.0 + curvature / 4.0, weights) / (weights.x + weights.y);
}

fn shade(position: vec2f) -> vec4f {
    let block = vec2i(position);
    let top = pair_at(block, 0, 0);
    let bottom = pair_at(block, 0, 1);
    let above = pair_at(block, 0, -1);
    let below = pair_at(block, 0, 2);
    let top_left = pair_at(block, -1, 0);
    let top_right = pair_at(block, 1, 0);
    let bottom_left = pair_at(block, -1, 1);
    let bottom_right = pair_at(block, 1, 1);

    let at_red = green(
        top.x, u.balance.r, vec2f(top_left.y, above.x), vec2f(top.y, bottom.x),
        vec2f(top_left.x + top_right.x, pair_at(block, 0, -2).x + below.x),
        vec2f(pair_at(block, -1, -1).y, bottom.y), vec2f(above.y, bottom_left.y),
    );
    let at_blue = green(
        bottom.y, u.balance.b, vec2f(bottom.x, top.y), vec2f(bottom_right.x, below.y),
        vec2f(bottom_left.y + bottom_right.y, above.y + pair_at(block, 0, 3).y),
        vec2f(top.x, pair_at(block, 1, 2).x), vec2f(top_right.x, below.x),
    );
    return vec4f(top.x * u.balance.r - at_red, bottom.y * u.balance.b - at_blue, at_red, at_blue);
}
