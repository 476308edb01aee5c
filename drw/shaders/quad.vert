// A parallelogram. Its first three vertices alone, with doubled edges, cover the whole target.

void main()
{
    vec2 corner = vec2(uvec2(0x1Au, 0x34u) >> gesso_vertex_index & 1u);
    vec4 clip = vec4(gesso.quad_origin + vec3(mat2(gesso.quad_edges) * corner, 0.0), 1.0);
    gl_Position = gesso_device_clip(clip);
}
