// What gather.frag wrote.

layout(binding = 4) uniform usampler2D gesso_fragments;
layout(binding = 5) uniform usampler2D gesso_more_fragments;

void gesso_load_fragments(out uvec4 shares, out uvec4 sources)
{
    uvec4 first = texelFetch(gesso_fragments, ivec2(gl_FragCoord.xy), 0);
    uvec4 more = texelFetch(gesso_more_fragments, ivec2(gl_FragCoord.xy), 0);
    shares = uvec4(first.xz, more.xz);
    sources = uvec4(first.yw, more.yw);
}
