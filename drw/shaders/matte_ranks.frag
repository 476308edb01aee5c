// Adds the samples under a pixel's filter to its Cryptomatte list, as drw/tally.c does on the CPU. It merges the
// samples and the stored list by id, and writes back the heaviest entries, by a selection sort.

layout(binding = 6) uniform usamplerBuffer ids;  // A texel for each instance, with its id in each layer.
layout(r32ui, binding = 0) uniform highp uimage2DArray list;

const int MAX_TAPS = 24;  // DRW_MAX_TAPS.

uvec2 entries[capacity + MAX_TAPS];  // Each is an id and its weight.
int count = 0;

void add(uint id, uint weight)
{
    int at = 0;
    while (at < count && entries[at].x != id)
        at++;
    entries[at] = uvec2(id, weight + (at < count ? entries[at].y : 0u));
    count = max(count, at + 1);
}

bool ranks_above(uvec2 a, uvec2 b)
{
    return a.y > b.y || (a.y == b.y && a.x < b.x);
}

void main()
{
    int tap = 0;
    do {
        sample_hit seen = load_sample(tap);
        if (seen.stored > 0.0 && seen.hit.x < HOLDOUT && seen.weight > 0u)
            add(texelFetch(ids, int(seen.hit.x >> 8))[layer], seen.weight);
    } while (++tap < gesso.tap_count);

    ivec2 pixel = ivec2(gl_FragCoord.xy - corner);
    for (int rank = 0; rank < capacity && count > 0; rank++) {
        uint weight = imageLoad(list, ivec3(pixel, 2 * rank + 1)).x;
        if (weight == 0u)
            break;
        add(imageLoad(list, ivec3(pixel, 2 * rank)).x, weight);
    }

    for (int rank = 0; rank < min(count, capacity); rank++) {
        int best = rank;
        for (int i = rank + 1; i < count; i++)
            best = ranks_above(entries[i], entries[best]) ? i : best;
        imageStore(list, ivec3(pixel, 2 * rank), entries[best].xxxx);
        imageStore(list, ivec3(pixel, 2 * rank + 1), entries[best].yyyy);
        entries[best] = entries[rank];
    }
}
