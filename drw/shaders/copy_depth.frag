// Fills a depth attachment from the prepass, a little farther away, so that the same surfaces pass a test against it.

const float BIAS = 2.0;  // In widths of a pixel.

void main()
{
    float depth = texelFetch(prepass, ivec2(gl_FragCoord.xy), 0).x;
    float pushed = depth + BIAS * gesso_spread(depth) / gesso.pixels_per_unit;
    float stored = (gesso.depth_terms.x + gesso.depth_terms.y * pushed) / gesso_spread(pushed);
    gl_FragDepth = depth < GESSO_FAR ? stored : 0.0;
}
