// The way from a view's pixels to the sensor's. photo/warp.py does the same for Python.

// Reads a coarse grid whose outermost points lie on the corners of the sensor.
fn on_grid(grid: texture_2d<f32>, sensor: vec2f) -> vec4f {
    let points = vec2f(textureDimensions(grid));
    return textureSampleLevel(grid, bilinear, (sensor / u.sensor_size * (points - 1.0) + 0.5) / points, 0.0);
}

// Where a perfect lens would have put it.
fn ideal_at(position: vec2f) -> vec2f {
    let projected = u.ideal_from_view * vec3f(position, 1.0);
    if PERSPECTIVE {
        return projected.xy / projected.z;
    }
    return projected.xy;
}

fn distorted(ideal: vec2f) -> vec2f {
    if DISPLACEMENT {
        return ideal + on_grid(displacement, ideal).xy;
    }
    return ideal;
}

fn sensor_at(position: vec2f) -> vec2f {
    return distorted(ideal_at(position));
}
