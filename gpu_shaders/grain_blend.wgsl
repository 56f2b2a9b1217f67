// Gives back part of what the network removed, as luminance only: grain returns and colour speckle does not.

fn shade(position: vec2f) -> vec4f {
    let rough = textureLoad(classical, vec2i(position), 0).rgb;
    let texel = textureLoad(learned, vec2i(position), 0);
    // Alpha is how much of this pixel the network has delivered so far.
    let clean = texel.rgb + (1.0 - texel.a) * rough;
    let removed = dot(LUMINANCE, u.balance * (rough - clean));
    return vec4f(clean + u.grain * removed / u.balance, 1.0);
}
