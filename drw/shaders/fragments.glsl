// What gather.frag wrote.

GESSO_PIXEL_TABLE(4, gesso_fragments);
GESSO_PIXEL_TABLE(5, gesso_more_fragments);  // A transparent layer has none.
GESSO_TABLE(6, r32ui, gesso_batches);     // Of each instance.
layout(binding = 8) uniform sampler2D gesso_blend_losses;

void gesso_load_fragments(out uvec4 shares, out uvec4 sources)
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    uvec4 first = gesso_fetch_pixel(gesso_fragments, pixel);
    uvec4 more = gesso_fetch_pixel(gesso_more_fragments, pixel) * uint(1 - gesso.is_transparent);
    shares = uvec4(first.xz, more.xz);
    sources = uvec4(first.yw, more.yw);
}

bool gesso_is_in_batch(uint share)
{
    return gesso_fetch(gesso_batches, int(share >> 8)).x == gesso.batch && (share & 255u) != 0u;
}
