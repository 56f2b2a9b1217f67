// Uses each kind of uniform and of texture, so that a driver that gets one wrong is noticed.

fn shade(position: vec2f) -> vec4f {
    let between = textureSampleLevel(colours, bilinear, vec2f(0.5), 0.0).rgb;
    let sample = textureLoad(samples, vec2i(position), 0).r;
    return vec4f(u.matrix * between * u.gain + u.offset + vec3f(u.pair, sample) * u.share, 1.0);
}
