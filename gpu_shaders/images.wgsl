// Reads the result of an earlier pass. Its `place` holds where this pass's corner lies in it, and its size.

fn pixel(image: texture_2d<f32>, place: vec4f, position: vec2f) -> vec4f {
    return textureLoad(image, vec2i(clamp(position + place.xy, vec2f(0.5), place.zw - 0.5)), 0);
}
