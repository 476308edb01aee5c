// The vertex stage for rasterising meshes. It projects triangles or, with GESSO_LINES, widens each line or point into a
// quad. It tells the fragment stage which element was hit.

layout(location = 0) flat out uvec2 gesso_hit;  // The instance and its patch; the element's vertex.

#ifndef GESSO_LINES

void main()
{
    gesso_hit = uvec2(gesso_in_key | gesso_in_patch, gesso_vertex_index);
    gl_Position = gesso_project(gesso_mesh_vertex().position);
}

#else

vec4 end_of_line(gesso_instance instance, uint index)
{
    vec3 at = gesso_make_vertex(instance, index, gesso_fetch(gesso_vertices, int(index))).position;
    return gesso.clip_from_render * vec4(at, 1.0);
}

// Moves `end` along the line to the near plane if it is nearer, where it would have no place on the screen.
vec4 cut_at_near_plane(vec4 end, vec4 other)
{
    float inside = end.w - end.z, other_inside = other.w - other.z;
    return inside < 0.0 && other_inside > 0.0 ? mix(end, other, inside / (inside - other_inside)) : end;
}

void main()
{
    // A bit for each of the quad's six vertices.
    const uint AT_SECOND_END = 0x1Au, ON_POSITIVE_SIDE = 0x34u;
    uint first = gesso_vertex_index / 6u * 2u, corner = gesso_vertex_index % 6u;
    bool at_second = (AT_SECOND_END >> corner & 1u) != 0u;
    float side = (ON_POSITIVE_SIDE >> corner & 1u) != 0u ? 1.0 : -1.0;

    gesso_instance instance = gesso_mesh_instance();
    vec4 whole_a = end_of_line(instance, first), whole_b = end_of_line(instance, first + 1u);
    vec4 a = cut_at_near_plane(whole_a, whole_b), b = cut_at_near_plane(whole_b, whole_a);

    mat2 to_clip = mat2(gesso.clip_from_pixels);
    vec2 along = inverse(to_clip) * (b.xy / b.w - a.xy / a.w);
    along = dot(along, along) > 1e-8 ? normalize(along) : vec2(1.0, 0.0);
    vec2 outward = (at_second ? along : -along) + vec2(-along.y, along.x) * side;

    vec4 clip = at_second ? b : a;
    clip.xy += to_clip * outward * (0.5 * (whole_a == whole_b ? gesso.point_size : gesso.line_width) * clip.w);
    gesso_hit = uvec2(gesso_in_key, first);
    gl_Position = gesso_device_clip(clip);
}

#endif
