// Resets a tile of samples for peeling the next transparent layer, in the format that raster.frag describes. Nothing is
// hit yet, and the transmittance is what the previous layer left. The depth is that of the opaque surfaces, so that
// they hide what is behind them.

layout(location = 0) out uvec4 layer;

const uint NO_HIT = 0xFFFFFFFFu;
const uint FULL_TRANSMITTANCE = 32768u;
const float BEFORE_NEAR_PLANE = 2.0;  // The near plane has depth 1.

void main()
{
    ivec2 texel = ivec2(gl_FragCoord.xy);
    uint transmittance = is_first ? FULL_TRANSMITTANCE : texelFetch(previous, texel, 0).z >> 16;
    layer = uvec4(NO_HIT, 0u, transmittance | transmittance << 16, is_first ? floatBitsToUint(BEFORE_NEAR_PLANE) : 0u);
    gl_FragDepth = texelFetch(hit_depths, texel, 0).x;
}
