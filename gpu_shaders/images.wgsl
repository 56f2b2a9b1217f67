// Reads the result of an earlier pass. Its `place` holds where this pass's corner lies in it, and its size.

fn pixel(image: texture_2d<f32>, place: vec4f, position: vec2f) -> vec4f {
    return textureLoad(image, vec2i(clamp(position + place.xy, vec2f(0.5), place.zw - 0.5)), 0);
}

// The same between pixels.
fn between_pixels(image: texture_2d<f32>, place: vec4f, position: vec2f) -> vec4f {
    return textureSampleLevel(image, bilinear, (position + place.xy) / place.zw, 0.0);
}

// The plain sum of the camera's channels is the least noisy measure of light, whatever its colour.
fn light_of(texel: vec4f) -> f32 {
    return texel.r + texel.g + texel.b;
}
