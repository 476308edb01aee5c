// What gather.frag wrote.

layout(binding = 4) uniform usampler2D gesso_fragments;
layout(binding = 5) uniform usampler2D gesso_more_fragments;  // A veil has none.
layout(binding = 6) uniform usamplerBuffer gesso_batches;     // Of each instance.
layout(binding = 8) uniform sampler2D gesso_losses;

void gesso_load_fragments(out uvec4 shares, out uvec4 sources)
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    uvec4 first = texelFetch(gesso_fragments, pixel, 0);
    uvec4 more = texelFetch(gesso_more_fragments, pixel, 0) * uint(1 - gesso.veil);
    shares = uvec4(first.xz, more.xz);
    sources = uvec4(first.yw, more.yw);
}

bool gesso_is_in_batch(uint share)
{
    return texelFetch(gesso_batches, int(share >> 8)).x == gesso.batch && (share & 255u) != 0u;
}
