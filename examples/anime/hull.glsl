// Pushes a vertex out along its normal, by a width in pixels. Only the back faces are drawn, so they show as an outline.

void main()
{
    gesso_vertex v = gesso_mesh_vertex();
    vec4 painted = gesso_attribute(v, 0);  // Its w is 0 in a mesh that lacks the attribute.
    float pixels = width * (painted.w == 0.0 ? 1.0 : painted.x);
    float depth = -(gesso.view_from_render * vec4(v.position, 1.0)).z;
    gl_Position = gesso_project(v.position + v.normal * pixels * gesso_spread(abs(depth)) / gesso.pixels_per_unit);
}
