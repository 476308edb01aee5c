// The first pass of depth of field. It writes the radius, in pixels, of a thin lens's circle of confusion: negative in
// front of the plane of focus. `reach` limits the radius, as a fraction of the frame's height.

void main()
{
    // A pixel on an edge holds some of the nearer surface. So it takes the nearest depth of three by three pixels, and
    // keeps its anti-aliasing.
    float depth = GESSO_FAR;
    for (int i = 0; i < 9; i++) {
        ivec2 pixel = clamp(ivec2(gl_FragCoord.xy) + ivec2(i % 3, i / 3) - 1, ivec2(0), ivec2(gesso.size) - 1);
        depth = min(depth, texelFetch(prepass, pixel, 0).x);
    }
    float radius = gesso.aperture * gesso.pixels_per_unit * (1.0 / gesso.focus_distance - 1.0 / depth);
    float max_radius = reach * gesso.region.w;
    color = vec4(clamp(radius, -max_radius, max_radius));
}
