// What works on the developed picture's encoded colours. `shade`, at the end, gives the order.
#include colour
#include images
#include tables
#include warp

fn as_the_camera(srgb: vec3f) -> vec3f {
    let looked = saturate(in_volume(camera_look, srgb.bgr));
    if MONOCHROME {
        return encode(vec3f(dot(LUMINANCE, decode(looked, SRGB))), SRGB);
    }
    return looked;
}

fn by_lut(srgb: vec3f) -> vec3f {
    var result = srgb;
    if LUT_CURVES {
        result = on_curves(lut_curves, (result - u.lut_curves_lowest) / u.lut_curves_range);
    }
    if LUT_CUBE {
        result = in_cube(lut_cube, u.lut_side, (result - u.lut_cube_lowest) / u.lut_cube_range);
    }
    return saturate(mix(srgb, saturate(result), u.lut_amount));
}

// The tile's last row and column repeat its first.
fn in_tile(at: vec2f) -> vec4f {
    let side = vec2f(textureDimensions(grain_tile));
    return textureSampleLevel(grain_tile, bilinear, (fract(at / (side - 1.0)) * (side - 1.0) + 0.5) / side, 0.0);
}

// Two layers at odd angles, so that their sum never repeats. Like film's, it is strongest in the midtones.
fn with_grain(encoded: vec3f, position: vec2f) -> vec3f {
    let at = ideal_at(position);
    let fine = in_tile(mat2x2f(0.94, 0.34, -0.34, 0.94) * at / u.grain_pitches.x).r;
    let coarse = in_tile(mat2x2f(0.6, 0.8, -0.8, 0.6) * at / u.grain_pitches.y).g;
    let tone = dot(encoded, vec3f(0.3, 0.5, 0.2));
    let strength = 0.06 * u.film_grain * min(2.0 * sqrt(max(tone * (1.0 - tone), 0.0)), 6.0 * min(tone, 1.0 - tone));
    return saturate(encoded + strength * dot(vec2f(fine, coarse), u.grain_shares));
}

// Where the sensor was full there is no detail, even though the tone curve stops a little short of white.
fn warn_of_clipping(encoded: vec3f, position: vec2f) -> vec3f {
    var exposed = pixel(demosaiced, u.demosaiced_place, position).rgb;
    if SHADING {
        exposed /= on_grid(shading, sensor_at(position)).rgb;
    }
    let blown = largest(encoded) > select(254.5, 235.0, CAN_SATURATE && largest(exposed) > 0.97) / 255.0;
    let warned = select(encoded, vec3f(0.1, 0.4, 1.0), largest(encoded) < 1.5 / 255.0);
    return select(warned, vec3f(1.0, 0.1, 0.1), blown || smallest(encoded) > 253.5 / 255.0);
}

fn shade(position: vec2f) -> vec4f {
    var encoded = vec3f(textureLoad(camera, vec2i(position), 0).rgb) / 65535.0;
    if CAMERA_LOOK {
        encoded = as_the_camera(encoded);
    }
    if COLOUR_TABLE {
        encoded = saturate(encoded + in_cube(colour_table, u.colour_table_side, encoded));
    }
    if LUT_CURVES || LUT_CUBE {
        encoded = by_lut(encoded);
    }
    if FROM_SRGB {
        encoded = encode(saturate(u.output_from_srgb * decode(encoded, SRGB)), u.encoding);
    }
    if GRAIN_TILE {
        encoded = with_grain(encoded, position);
    }
    if OVERLAY {
        encoded = mix(encoded, vec3f(1.0, 0.15, 0.15), 0.55 * pixel(overlay, u.overlay_place, position).r);
    }
    if WARN_OF_CLIPPING {
        encoded = warn_of_clipping(encoded, position);
    }
    return vec4f(encoded, 1.0);
}
