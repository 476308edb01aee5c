// Starts a layer of blended surfaces: nothing is hit yet, the light is what the last one left, and opaque surfaces hide.

layout(location = 0) out uvec4 layer;

void main()
{
    ivec2 texel = ivec2(gl_FragCoord.xy);
    uint left = is_first ? 32768u : texelFetch(previous, texel, 0).z >> 16;
    layer = uvec4(0xFFFFFFFFu, 0u, left | left << 16, is_first ? floatBitsToUint(2.0) : 0u);
    gl_FragDepth = texelFetch(hit_depths, texel, 0).x;
}
