// The radius in pixels of a thin lens's circle of confusion, below zero in front of the focus.
// A pixel on an edge holds some of the nearer surface, so it takes that one's circle, and keeps its anti-aliasing.

void main()
{
    float depth = GESSO_FAR, most = reach * gesso.region.w;
    for (int i = 0; i < 9; i++) {
        ivec2 pixel = clamp(ivec2(gl_FragCoord.xy) + ivec2(i % 3, i / 3) - 1, ivec2(0), ivec2(gesso.size) - 1);
        depth = min(depth, texelFetch(prepass, pixel, 0).x);
    }
    color = vec4(clamp(gesso.aperture * gesso.pixels_per_unit * (1.0 / gesso.focus_distance - 1.0 / depth), -most, most));
}
