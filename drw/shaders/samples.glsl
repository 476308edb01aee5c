// The samples under a pixel's filter: of the opaque surfaces, or with gesso.is_transparent of one layer of blended ones.

const uint HOLDOUT = 0xFFFFFF00u;

struct sample_hit {
    uvec2 hit;
    float stored;  // The depth, or 0 if nothing is there.
    uint share;    // Of the pixel, out of 128.
    uint weight;   // Out of 2048, after blending. Those of a tap's layers add up exactly.
};

sample_hit load_sample(int tap)
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    int bits = int(gesso_tap(tap).z);
    ivec2 texel = gesso.texels_per_pixel.xy * pixel.x + gesso.texels_per_pixel.zw * pixel.y - gesso.first_texel - 16 +
                  ivec2(bits & 31, bits >> 5 & 31);
    uint share = uint(bits >> 10);
    sample_hit found = sample_hit(texelFetch(hits, texel, 0).xy, texelFetch(hit_depths, texel, 0).x, share, 16u * share);
    if (has_transparency) {
        uvec4 layer = texelFetch(peeled, texel, 0);
        uvec2 left = (uvec2(layer.z & 0xFFFFu, layer.z >> 16) * share + 1024u) >> 11;
        found.weight = gesso.is_transparent != 0 ? left.x - left.y : left.y;
        found.hit = gesso.is_transparent != 0 ? layer.xy : found.hit;
        found.stored = gesso.is_transparent != 0 ? uintBitsToFloat(layer.w) : found.stored;
    }
    return found;
}
