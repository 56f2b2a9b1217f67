// Camera RGB with nothing applied.

fn shade(position: vec2f) -> vec4f {
    return textureLoad(source, vec2i(position + u.margin), 0);
}
