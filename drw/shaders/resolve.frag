// Runs the engine's surface function on a pixel's fragments, and adds up the results by weight.

layout(early_fragment_tests) in;
layout(binding = 6) uniform usampler2D gesso_batches;

void main()
{
    uvec4 shares, sources;
    gesso_load_fragments(shares, sources);

#ifdef GESSO_ONE_OF_MANY_BATCHES
    uvec4 batches = texelFetch(gesso_batches, ivec2(gl_FragCoord.xy), 0), all_shares = shares, all_sources = sources;
    shares = uvec4(0u);
    for (int i = 0; i < 4; i++) {
        bool mine = batches[i] == gesso.batch;
        shares = mine ? uvec4(all_shares[i], shares.xyz) : shares;
        sources = mine ? uvec4(all_sources[i], sources.xyz) : sources;
    }
#endif

    do {
        vec2 pixel = gl_FragCoord.xy + gesso_tap(int(sources.x >> 27)).xy;
        gesso_shade(gesso_load_surface(shares.x >> 8, sources.x & 0x7FFFFFFu, pixel), float(shares.x & 255u) / 128.0);
        shares = uvec4(shares.yzw, 0u);
        sources = uvec4(sources.yzw, 0u);
    } while ((shares.x & 255u) != 0u);
    gesso_write_outputs();
}
