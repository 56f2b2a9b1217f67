// The network's result, with the luminance that it removed from the classical demosaic in alpha.
#include colour
#include images

fn shade(position: vec2f) -> vec4f {
    let rough = pixel(classical, u.classical_place, position).rgb;
    let texel = pixel(learned, u.learned_place, position);
    // Here alpha is how much of this pixel the network has delivered so far.
    let clean = texel.rgb + (1.0 - texel.a) * rough;
    var removed = dot(LUMINANCE, u.balance * (rough - clean));
    // The first frame of a bracket has saturated where the merge has not, and that difference is no grain.
    if MERGED {
        removed = max(removed, -0.1) * saturate((1.0 - largest(clean)) / 0.15);
    }
    return vec4f(clean, removed);
}
