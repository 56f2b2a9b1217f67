// Reads tables. `at` runs from 0 at the first node to 1 at the last, along the table's last axis first.

fn in_row(table: texture_2d<f32>, at: f32) -> vec4f {
    let nodes = f32(textureDimensions(table).x);
    return textureSampleLevel(table, bilinear, vec2f((at * (nodes - 1.0) + 0.5) / nodes, 0.5), 0.0);
}

// Each channel by its own curve.
fn on_curves(table: texture_2d<f32>, at: vec3f) -> vec3f {
    return vec3f(in_row(table, at.r).r, in_row(table, at.g).g, in_row(table, at.b).b);
}

fn in_volume(table: texture_3d<f32>, at: vec3f) -> vec3f {
    let nodes = vec3f(textureDimensions(table));
    return textureSampleLevel(table, bilinear, (at * (nodes - 1.0) + 0.5) / nodes, 0.0).rgb;
}

// A cube's slices lie one below the other, in columns of CUBE_SLICES.
const CUBE_SLICES = 32;

fn cube_node(table: texture_2d<f32>, side: f32, at: vec3f) -> vec3f {
    let column = floor(at.b / f32(CUBE_SLICES));
    return textureLoad(table, vec2i(at.rg + side * vec2f(column, at.b - column * f32(CUBE_SLICES))), 0).rgb;
}

// Tetrahedral, so that a grey depends on grey nodes alone.
fn in_cube(table: texture_2d<f32>, side: f32, at: vec3f) -> vec3f {
    let scaled = saturate(at) * (side - 1.0);
    let first = min(floor(scaled), vec3f(side - 2.0));
    let t = scaled - first;
    let most = max(t.r, max(t.g, t.b));
    let least = min(t.r, min(t.g, t.b));
    let middle = t.r + t.g + t.b - most - least;
    // Where two channels tie, the node that is ambiguous has no weight.
    return (1.0 - most) * cube_node(table, side, first)
        + (most - middle) * cube_node(table, side, first + step(vec3f(most), t))
        + (middle - least) * cube_node(table, side, first + 1.0 - step(t, vec3f(least)))
        + least * cube_node(table, side, first + 1.0);
}
