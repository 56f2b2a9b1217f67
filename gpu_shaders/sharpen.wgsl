// An unsharp mask that scales all channels alike, so that colours stay, and levels off at strong edges.

fn light_at(position: vec2f, x: f32, y: f32) -> f32 {
    return light_of(grained(pixel(camera, u.camera_place, position + vec2f(x, y))));
}

// From the slope and the bend of the light, each over a few pixels, so that noise does not count.
fn edge_at(position: vec2f, around: f32) -> f32 {
    let corners = vec4f(
        light_of(between_pixels(camera, u.camera_place, position + vec2f(-1.5, -1.5))),
        light_of(between_pixels(camera, u.camera_place, position + vec2f(1.5, 1.5))),
        light_of(between_pixels(camera, u.camera_place, position + vec2f(1.5, -1.5))),
        light_of(between_pixels(camera, u.camera_place, position + vec2f(-1.5, 1.5))),
    );
    let mean = dot(corners, vec4f(0.25));
    let contrast = length(vec3f(corners.xz - corners.yw, 2.0 * (around - mean))) / (abs(mean) + 0.02);
    return ease(contrast / (0.35 * u.edge_mask * (1.0 + u.edge_mask)) - 0.5);
}

fn sharpening_gain(own: f32, position: vec2f) -> f32 {
    let near = (light_at(position, -1, 0) + light_at(position, 1, 0) + light_at(position, 0, -1) + light_at(position, 0, 1)) / 4.0;
    let around = select(mix(own, near, u.neighbours_share), pixel(blurs, u.blurs_place, position).r, BLURS);
    var detail = 2.0 * u.sharpening * (own - around);
    if EDGES_ONLY {
        detail *= edge_at(position, around);
    }
    if REDUCED {
        detail += u.restoration * (own - near);
    }
    return 1.0 + detail / (abs(own + around) / 2.0 + 0.008 + 2.5 * abs(detail));
}
