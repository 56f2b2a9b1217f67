// Gives back part of what the network removed, as luminance only: grain returns and colour speckle does not.

fn grained(texel: vec4f) -> vec4f {
    if GRAIN {
        return vec4f(texel.rgb + texel.a * ((1.0 - u.strength) / u.balance), 1.0);
    }
    return texel;
}
