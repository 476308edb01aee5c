// Reads a pixel's fragments, as gather.frag wrote them. Each is two words:
// - its `share` word has the instance, above 8 bits for its share of the pixel, which is 0 if there is no fragment;
// - its `source` word has the tap that is nearest to the pixel's centre, above 27 bits for the vertex that the tap hit.

GESSO_PIXEL_TABLE(4, gesso_fragments);
GESSO_PIXEL_TABLE(5, gesso_more_fragments);  // A transparent layer has none.
GESSO_TABLE(6, r32ui, gesso_batches);     // The batch of each instance.
layout(binding = 8) uniform sampler2D gesso_blend_losses;

const float GESSO_FULL_SHARE = 128.0;  // DRW_FULL_WEIGHT.

uint gesso_fragment_instance(uint share)
{
    return share >> 8;
}

uint gesso_fragment_share(uint share)
{
    return share & 0xFFu;
}

int gesso_fragment_tap(uint source)
{
    return int(source >> 27);
}

uint gesso_fragment_vertex(uint source)
{
    return source & 0x7FFFFFFu;
}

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
    return gesso_fetch(gesso_batches, int(gesso_fragment_instance(share))).x == gesso.batch &&
           gesso_fragment_share(share) != 0u;
}
