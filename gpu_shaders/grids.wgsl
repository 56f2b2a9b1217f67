// Reads a coarse grid whose outermost points lie on the corners of the sensor.

fn on_grid(grid: texture_2d<f32>, sensor: vec2f) -> vec4f {
    let points = vec2f(textureDimensions(grid));
    return textureSampleLevel(grid, bilinear, (sensor / u.sensor_size * (points - 1.0) + 0.5) / points, 0.0);
}
