// The next smaller level of a pyramid.

fn shade(position: vec2f) -> vec4f {
    let first = 2 * vec2i(position) - vec2i(u.source_origin);
    let last = min(first + 1, vec2i(u.source_size) - 1);
    return (textureLoad(source, first, 0) + textureLoad(source, vec2i(last.x, first.y), 0)
        + textureLoad(source, vec2i(first.x, last.y), 0) + textureLoad(source, last, 0)) / 4.0;
}
