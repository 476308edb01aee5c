// Reads the samples under a pixel's filter: those of the opaque surfaces or, with gesso.is_transparent, those of one
// transparent layer. raster.frag wrote them.

const uint HOLDOUT = 0xFFFFFF00u;  // DRW_HOLDOUT_KEY.
const uint WEIGHT_PER_SHARE = 16u;
const float FULL_WEIGHT = 2048.0;  // DRW_BLENDED_WEIGHT.

struct sample_hit {
    uvec2 hit;     // The instance and its patch; the triangle's vertex.
    float stored;  // The depth, or 0 if nothing is there.
    uint share;    // The tap's part of the pixel, out of 128.
    uint weight;   // The same after blending, out of FULL_WEIGHT. The weights of a tap's layers add up exactly.
};

// What a share weighs at two transmittances, each out of 32768, rounded to the nearest.
uvec2 weights_behind(uvec2 transmittances, uint share)
{
    return (transmittances * share + 1024u) >> 11;
}

sample_hit load_sample(int tap)
{
    // As pack_tap in drw/rounds.c packs them: five bits for each offset, plus 16, and then the share.
    int bits = int(gesso_tap(tap).z);
    ivec2 offset = ivec2(bits & 31, bits >> 5 & 31) - 16;
    uint share = uint(bits >> 10);

    ivec2 pixel = ivec2(gl_FragCoord.xy);
    ivec2 own = gesso.texels_per_pixel.xy * pixel.x + gesso.texels_per_pixel.zw * pixel.y;
    ivec2 texel = own - gesso.first_texel + offset;
    sample_hit found = sample_hit(texelFetch(hits, texel, 0).xy, texelFetch(hit_depths, texel, 0).x, share,
                                  WEIGHT_PER_SHARE * share);
    if (has_transparency) {
        // The opaque surface gets the weight behind the last layer, and a layer gets what it takes away.
        uvec4 layer = texelFetch(peeled, texel, 0);
        uvec2 weights = weights_behind(uvec2(layer.z & 0xFFFFu, layer.z >> 16), share);
        bool is_layer = gesso.is_transparent != 0;
        found.weight = is_layer ? weights.x - weights.y : weights.y;
        found.hit = is_layer ? layer.xy : found.hit;
        found.stored = is_layer ? uintBitsToFloat(layer.w) : found.stored;
    }
    return found;
}
