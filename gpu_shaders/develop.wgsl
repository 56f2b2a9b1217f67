// From linear camera RGB to encoded colours. Each include is one subject, and `shade` gives the order.
// A slider's value is in `u` under its name in edit/adjustments.py, a percentage as a fraction. Masks have added to it.
#include colour
#include images
#include tables
#include warp
#include oklab
#include profile
#include saturation
#include sharpen
#include strength
#include tone

// What a mask's Temperature and Tint do to the camera's channels at 100. Luminance stays about the same.
const WARMER_STOPS = vec3f(0.45, -0.06, -0.7);
const PINKER_STOPS = vec3f(0.35, -0.14, 0.35);

fn shade(position: vec2f) -> vec4f {
    let texel = grained(pixel(camera, u.camera_place, position));
    let sensor = sensor_at(position);
    var rgb = texel.rgb;
    var stops = u.look_ev + u.exposure_ev;
    if VIGNETTE {
        stops += vignette_stops(position);
    }
    if SURROUNDINGS {
        stops += local_stops(select(rgb, pixel(before_presence, u.before_presence_place, position).rgb, PRESENCE), sensor);
    }
    if SHARPEN {
        rgb *= sharpening_gain(light_of(texel), position);
    }
    if LOCAL_BALANCE {
        rgb *= exp2(u.temperature * WARMER_STOPS + u.tint * PINKER_STOPS);
    }
    rgb = scene_light(rgb, stops, sensor);
    if MONOCHROME {
        rgb = black_and_white(rgb);
    } else {
        rgb = compress_gamut(saturated(rgb), 0.85);
    }
    if LOWER_WHITES {
        rgb = with_lower_whites(rgb);
    }
    if !PROFILE_CURVE {
        rgb = with_paler_blue(rgb);
    }
    rgb = compress_gamut(u.output_from_working * tone_colour(rgb), 0.93);
    return vec4f(encode(saturate(rgb), u.encoding), 1.0);
}
