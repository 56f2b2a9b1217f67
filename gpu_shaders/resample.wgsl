// A pyramid as the view sees it: turned, cropped, scaled and corrected for the lens.
#include warp

fn tap(at: vec2f) -> vec4f {
    return textureSampleLevel(source, bilinear, at * (1.0 / u.source_size), 0.0);
}

// Catmull-Rom from five bilinear taps; the four corners, which weigh almost nothing, are left out.
fn bicubic(at: vec2f) -> vec4f {
    let centre = floor(at - 0.5) + 0.5;
    let t = at - centre;
    let before = t * (t * (1.0 - 0.5 * t) - 0.5);
    let after = t * t * (0.5 * t - 0.5);
    let middle = 1.0 - before - after;
    let inner = centre + t * (0.5 + t * (2.0 - 1.5 * t)) / middle;
    let own = tap(inner);
    let left = tap(vec2f(centre.x - 1.0, inner.y));
    let right = tap(vec2f(centre.x + 2.0, inner.y));
    let above = tap(vec2f(inner.x, centre.y - 1.0));
    let below = tap(vec2f(inner.x, centre.y + 2.0));
    let sum = own * middle.x * middle.y + (left * before.x + right * after.x) * middle.y
        + (above * before.y + below * after.y) * middle.x;
    let result = sum * (1.0 / (middle.x + middle.y - middle.x * middle.y));
    // Beside a lamp, the negative lobe would draw a black line. Alpha is grain, which has no such limit.
    let darkest = min(own, min(min(left, right), min(above, below))).rgb;
    return vec4f(max(result.rgb, darkest - 0.1 * abs(darkest) - 0.0005), result.a);
}

fn filtered(at: vec2f) -> vec4f {
    if REDUCE {
        let spread = vec2f(u.spread, -u.spread);
        return (tap(at + spread.xx) + tap(at + spread.xy) + tap(at + spread.yx) + tap(at + spread.yy)) / 4.0;
    }
    if BETWEEN_PIXELS {
        return bicubic(at);
    }
    return textureLoad(source, vec2i(clamp(at, vec2f(0.5), u.source_size - 0.5)), 0);
}

fn shade(position: vec2f) -> vec4f {
    let ideal = ideal_at(position);
    let sensor = distorted(ideal);
    let at = sensor * u.source_scale - u.source_origin;
    var camera = filtered(at);
    if LATERAL_COLOUR {
        // The shifts are tiny, so the change that bilinear taps see is close enough.
        let shifts = on_grid(lateral_colour, ideal) * u.source_scale;
        let unshifted = tap(at);
        camera.r += tap(at + shifts.xy).r - unshifted.r;
        camera.b += tap(at + shifts.zw).b - unshifted.b;
    }
    if SHADING {
        camera *= on_grid(shading, sensor).rgbg;
    }
    if SHADING_IN_DISPLACEMENT {
        camera *= on_grid(displacement, ideal).z;
    }
    return camera;
}
