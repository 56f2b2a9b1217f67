// A pyramid as the view sees it: turned, cropped, scaled and corrected for the lens.
#include warp

fn tap(at: vec2f) -> vec4f {
    return textureSampleLevel(source, bilinear, at * (1.0 / u.source_size), 0.0);
}

// Catmull-Rom from five bilinear taps; the four corners, which weigh almost nothing, are left out.
// Red and blue move by the slopes of parabolas through those taps, which holds for small shifts.
fn bicubic(at: vec2f, shifts: vec4f) -> vec4f {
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
    var result = sum * (1.0 / (middle.x + middle.y - middle.x * middle.y));
    if SMALL_SHIFTS {
        let spans = (inner - centre + 1.0).xyxy;
        let ahead = vec4f(right.r, below.r, right.b, below.b) - own.rrbb;
        let behind = own.rrbb - vec4f(left.r, above.r, left.b, above.b);
        let ratio = spans / (3.0 - spans);
        let changes = shifts * (ahead * ratio + behind / ratio) / 3.0;
        result += vec4f(changes.x + changes.y, 0.0, changes.z + changes.w, 0.0);
    }
    // Beside a lamp, the negative lobe would draw a black line. Alpha is grain, which has no such limit.
    let darkest = min(own, min(min(left, right), min(above, below))).rgb;
    return vec4f(max(result.rgb, darkest - 0.1 * abs(darkest) - 0.0005), result.a);
}

fn filtered(at: vec2f, shifts: vec4f) -> vec4f {
    if REDUCE {
        let spread = vec2f(u.spread, -u.spread);
        return (tap(at + spread.xx) + tap(at + spread.xy) + tap(at + spread.yx) + tap(at + spread.yy)) / 4.0;
    }
    if BETWEEN_PIXELS {
        return bicubic(at, shifts);
    }
    return textureLoad(source, vec2i(clamp(at, vec2f(0.5), u.source_size - 0.5)), 0);
}

fn shade(position: vec2f) -> vec4f {
    let ideal = ideal_at(position);
    let sensor = distorted(ideal);
    let at = sensor * u.source_scale - u.source_origin;
    // They change so slowly that the nearest point of their grid will do.
    let last_point = vec2f(textureDimensions(lateral_colour)) - 1.0;
    let shifts = textureLoad(lateral_colour, vec2i(saturate(ideal / u.sensor_size) * last_point + 0.5), 0) * u.source_scale;
    var camera = filtered(at, shifts);
    if LATERAL_COLOUR && !SMALL_SHIFTS {
        // The change that bilinear taps see is close enough.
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
