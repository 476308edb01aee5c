// Draws a parallelogram of six vertices, from gesso.quad_origin and gesso.quad_edges. A full-screen draw uses only the
// first triangle, with edges twice as long as the target's.

void main()
{
    const uvec2 CORNER_BITS = uvec2(0x1Au, 0x34u);  // Bit n says whether vertex n is at the far end of each edge.
    vec2 corner = vec2(CORNER_BITS >> gesso_vertex_index & 1u);
    vec4 clip = vec4(gesso.quad_origin + vec3(mat2(gesso.quad_edges) * corner, 0.0), 1.0);
    gl_Position = gesso_device_clip(clip);
}
