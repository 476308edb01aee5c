// The batch of each of a pixel's fragments, counted from 1.

layout(binding = 6) uniform usamplerBuffer batch_of_instance;
layout(location = 0) out uvec4 batches;

void main()
{
    uvec4 shares, sources;
    gesso_load_fragments(shares, sources);
    for (int i = 0; i < 4; i++)
        batches[i] = (shares[i] & 255u) != 0u ? texelFetch(batch_of_instance, int(shares[i] >> 8)).x + 1u : 0u;
}
