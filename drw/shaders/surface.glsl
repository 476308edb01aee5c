// Rebuilds a point of surface from the two numbers that the visibility pass stored for it.

// Where a vertex is on the screen, seen from `clip`, times its w.
vec3 gesso_around(vec3 position, vec2 clip)
{
    vec4 projected = gesso.clip_from_render * vec4(position, 1.0);
    return vec3(projected.xy - clip * projected.w, projected.w);
}

// Perspective-correct, also for corners behind the eye (Olano and Greer, "Triangle Scan Conversion using 2D
// Homogeneous Coordinates", 1997). The rasteriser rounds positions, so the point may be just outside.
vec3 gesso_triangle_weights(vec3 a, vec3 b, vec3 c)
{
    vec3 weights = cross(vec3(a.x, b.x, c.x), vec3(a.y, b.y, c.y));
    weights = max(weights * sign(weights.x + weights.y + weights.z), 1e-36);
    return weights * (1.0 / (weights.x + weights.y + weights.z));
}

vec3 gesso_line_weights(vec3 a, vec3 b)
{
    mat2 to_pixels = inverse(mat2(gesso.clip_from_pixels));
    vec2 from = to_pixels * a.xy, to = to_pixels * b.xy, along = to * a.z - from * b.z;
    float span = dot(to - from, along);
    float t = span != 0.0 ? clamp(-dot(from, along) / span, 0.0, 1.0) : 0.0;
    return vec3(1.0 - t, 0.0, t);
}

gesso_surface gesso_load_surface(uint instance_index, uint vertex, vec2 pixel)
{
    gesso_instance instance = gesso_load_instance(instance_index);
    int at = int(3u * vertex + instance.index_offset);
    uvec3 corners = uvec3(texelFetch(gesso_indices, at).x, texelFetch(gesso_indices, at + 1).x, vertex);
#ifdef GESSO_HAS_LINES
    bool line = instance.corners < 3u;
    corners.xy = line ? uvec2(vertex + 1u) : corners.xy;
#else
    const bool line = false;
#endif
    uvec4 bits_a = texelFetch(gesso_vertices, int(corners.x));
    uvec4 bits_b = texelFetch(gesso_vertices, int(corners.y));
    uvec4 bits_c = texelFetch(gesso_vertices, int(corners.z));
    gesso_vertex a = gesso_make_vertex(instance, corners.x, bits_a);
    gesso_vertex b = gesso_make_vertex(instance, corners.y, bits_b);
    gesso_vertex c = gesso_make_vertex(instance, corners.z, bits_c);

    vec2 clip = pixel * gesso.viewport.xy + gesso.viewport.zw;
    vec3 around_a = gesso_around(a.position, clip), around_c = gesso_around(c.position, clip);
    vec3 weights = line ? gesso_line_weights(around_a, around_c)
                        : gesso_triangle_weights(around_a, gesso_around(b.position, clip), around_c);

    gesso_surface s;
    s.position = mat3(a.position, b.position, c.position) * weights;
    s.local = mat3(a.local, b.local, c.local) * weights;
    s.uv = mat3x2(a.uv, b.uv, c.uv) * weights;
    s.vertex_color = mat3x4(a.vertex_color, b.vertex_color, c.vertex_color) * weights;
    s.color = instance.color;
    s.object = instance.ids.x;
    s.material = instance.ids.y;
    s.to_eye = normalize(gesso.eye.xyz - s.position * gesso.eye.w);
    s.depth = -(gesso.view_from_render * vec4(s.position, 1.0)).z;
    s.pixel = pixel;

    // From the stored positions where it can be, because far from the camera a small triangle's edges are coarse.
    mat3 turn = gesso_normal_matrix(instance.rows);
#ifdef GESSO_HAS_POSITION
    vec3 face = cross(b.position - a.position, c.position - a.position) * gesso_handedness(instance.rows);
#else
    vec3 corner = uintBitsToFloat(bits_a.xyz);
    vec3 face = cross(uintBitsToFloat(bits_b.xyz) - corner, uintBitsToFloat(bits_c.xyz) - corner) * turn;
#endif
    vec3 given = mat3(gesso_unpack_normal(bits_a.w), gesso_unpack_normal(bits_b.w), gesso_unpack_normal(bits_c.w)) * weights;
    face = line || face == vec3(0.0) ? s.to_eye : face;
    s.front = dot(face, s.to_eye) >= 0.0;
    s.normal = gesso_unit(dot(given, given) > 1e-12 ? given * turn : face) * (s.front ? 1.0 : -1.0);
    return s;
}
