// Where a channel has saturated, the others say how bright it should be; where two have, the colour is unknown and
// becomes white. This precedes all averaging, which would hide the saturation and leave magenta fringes.
// Alpha comes in as the level at which the pixel saturates, which is above 1 in a merged bracket.

fn shade(position: vec2f) -> vec4f {
    let camera = textureLoad(source, vec2i(position), 0);
    let rgb = camera.rgb / camera.a;
    let balanced = rgb * u.balance;
    let opposed = (balanced.gbr + balanced.brg) / 2.0;
    let saturated = saturate((rgb - 0.9) / 0.08);
    let rebuilt = mix(balanced, max(balanced, opposed), saturated);

    let second = max(min(rgb.r, rgb.g), min(max(rgb.r, rgb.g), rgb.b));
    let unknown = max(saturated.r, max(saturated.g, saturated.b)) * saturate((second - 0.7) / 0.28);
    let white = vec3f(max(rebuilt.r, max(rebuilt.g, rebuilt.b)));
    return vec4f(mix(rebuilt, white, unknown * unknown) * camera.a / u.balance, 1.0);
}
