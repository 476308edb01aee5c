// Rebuilds a point of a surface from the instance and the vertex that the visibility pass stored. It loads the triangle
// or line, finds the barycentric weights at the pixel and their derivatives, and interpolates the corners.

struct gesso_element {
    gesso_instance instance;
    gesso_vertex a, b, c;
    mat3 stored, normals;  // The corners' positions and normals, in the mesh's own space.
    bool line;
};

// `vertex` is the element's provoking vertex, which no other element has: see drw/mesh.h.
gesso_element gesso_load_element(uint instance_index, uint vertex)
{
    gesso_instance instance = gesso_load_instance(instance_index);
    int at = int(3u * vertex + instance.index_offset);
    uvec3 corners = uvec3(gesso_fetch(gesso_indices, at).x, gesso_fetch(gesso_indices, at + 1).x, vertex);
#ifdef GESSO_HAS_LINES
    bool line = instance.corners < 3u;
    corners.xy = line ? uvec2(vertex + 1u) : corners.xy;
#else
    const bool line = false;
#endif
    uvec4 a = gesso_fetch(gesso_vertices, int(corners.x));
    uvec4 b = gesso_fetch(gesso_vertices, int(corners.y));
    uvec4 c = gesso_fetch(gesso_vertices, int(corners.z));
    return gesso_element(instance, gesso_make_vertex(instance, corners.x, a), gesso_make_vertex(instance, corners.y, b),
                         gesso_make_vertex(instance, corners.z, c),
                         mat3(uintBitsToFloat(a.xyz), uintBitsToFloat(b.xyz), uintBitsToFloat(c.xyz)),
                         mat3(gesso_unpack_normal(a.w), gesso_unpack_normal(b.w), gesso_unpack_normal(c.w)), line);
}

gesso_change gesso_mix_corners(gesso_element e, vec3 weights)
{
    return gesso_change(mat3(e.a.position, e.b.position, e.c.position) * weights,
                        mat3(e.a.normal, e.b.normal, e.c.normal) * weights,
                        mat3(e.a.local, e.b.local, e.c.local) * weights,
                        mat3x2(e.a.uv, e.b.uv, e.c.uv) * weights,
                        mat3x2(e.a.second_uv, e.b.second_uv, e.c.second_uv) * weights);
}

// The vertices' tangents, or else the triangle's own. The bitangent points up the image, where v falls.
vec4 gesso_find_tangent(gesso_element e, vec3 weights)
{
    vec2 to_b = e.b.uv - e.a.uv, to_c = e.c.uv - e.a.uv;
    bool mirrored = to_b.x * to_c.y > to_b.y * to_c.x;
    uvec3 bits = mirrored ? uvec3(e.a.gesso_tangents.y, e.b.gesso_tangents.y, e.c.gesso_tangents.y)
                          : uvec3(e.a.gesso_tangents.x, e.b.gesso_tangents.x, e.c.gesso_tangents.x);
    if (bits.z != GESSO_NO_NORMAL) {
        mat3 tangents = mat3(gesso_unpack_normal(bits.x), gesso_unpack_normal(bits.y), gesso_unpack_normal(bits.z));
        return vec4(tangents * weights, (bits.z & 1u) != 0u ? -1.0 : 1.0);  // The lowest bit is the bitangent's sign.
    }
    vec3 along = (e.stored[2] - e.stored[0]) * to_b.y - (e.stored[1] - e.stored[0]) * to_c.y;
    return vec4(along, 1.0) * (mirrored ? -1.0 : 1.0);
}

// `eye` is a point, or with w = 0 a direction. The changes of the weights are for one pixel across and down.
gesso_surface gesso_make_surface(gesso_element e, vec3 weights, vec3 across, vec3 down, vec4 eye)
{
    gesso_change here = gesso_mix_corners(e, weights);
    gesso_surface s;
    s.position = here.position;
    s.local = here.local;
    s.uv = here.uv;
    s.second_uv = here.second_uv;
    s.dx = gesso_mix_corners(e, across);
    s.dy = gesso_mix_corners(e, down);
    s.vertex_color = mat3x4(e.a.vertex_color, e.b.vertex_color, e.c.vertex_color) * weights;
    s.color = e.instance.color;
    s.object = e.instance.ids.x;
    s.material = e.instance.ids.y;
    s.to_eye = normalize(eye.xyz - s.position * eye.w);
    s.depth = -(gesso.view_from_render * vec4(s.position, 1.0)).z;
    s.scale = pow(abs(determinant(mat3(e.instance.rows))) + 1e-37, 1.0 / 3.0);
    s.gesso_weights = weights;
    s.gesso_values = e.instance.values;
    s.gesso_texels = ivec3(e.a.gesso_texels, e.b.gesso_texels, e.c.gesso_texels);

    // The face's normal comes from the stored positions if it can, because far from the camera a small triangle's edges
    // lose precision in render space.
    mat3 turn = gesso_normal_matrix(e.instance.rows);
#ifdef GESSO_HAS_POSITION
    vec3 face = cross(e.b.position - e.a.position, e.c.position - e.a.position) * gesso_handedness(e.instance.rows);
#else
    vec3 face = cross(e.stored[1] - e.stored[0], e.stored[2] - e.stored[0]) * turn;
#endif
    vec3 given = e.normals * weights;
    face = e.line || face == vec3(0.0) ? s.to_eye : face;
    s.front = dot(face, s.to_eye) >= 0.0;
    float side = s.front ? 1.0 : -1.0;
    s.normal = gesso_unit(dot(given, given) > 1e-12 ? given * turn : face) * side;
    s.face_normal = gesso_unit(face) * side;

    vec4 tangent = gesso_find_tangent(e, weights);
    s.tangent = gesso_unit(tangent.xyz * mat3(e.instance.rows)) * side;
    s.bitangent = cross(s.normal, s.tangent) * (tangent.w * gesso_handedness(e.instance.rows) * side);
    return s;
}

// A vertex's homogeneous (x, y, w), with the point `clip` of the screen as the origin.
vec3 gesso_project_relative(vec3 position, vec2 clip)
{
    vec4 projected = gesso.clip_from_render * vec4(position, 1.0);
    return vec3(projected.xy - clip * projected.w, projected.w);
}

// The weights of the point on a line that is nearest to the origin on the screen.
vec3 gesso_line_weights(vec3 a, vec3 b)
{
    mat2 to_pixels = inverse(mat2(gesso.clip_from_pixels));
    vec2 from = to_pixels * a.xy, to = to_pixels * b.xy, along = to * a.z - from * b.z;
    float span = dot(to - from, along);
    float t = span != 0.0 ? clamp(-dot(from, along) / span, 0.0, 1.0) : 0.0;
    return vec3(1.0 - t, 0.0, t);
}

// The weights are perspective-correct, also for corners behind the eye (Olano and Greer, "Triangle Scan Conversion
// using 2D Homogeneous Coordinates", 1997). The rasteriser rounds positions, so the pixel may be just outside the
// triangle, and the weights are clamped.
gesso_surface gesso_load_surface(uint instance_index, uint vertex, vec2 pixel)
{
    gesso_element e = gesso_load_element(instance_index, vertex);
    vec2 clip = pixel * gesso.viewport.xy + gesso.viewport.zw;
    mat3 corners = mat3(gesso_project_relative(e.a.position, clip), gesso_project_relative(e.b.position, clip),
                        gesso_project_relative(e.c.position, clip));
    mat3 rows = transpose(corners);
    vec3 areas = cross(rows[0], rows[1]);
    float side = sign(dot(areas, vec3(1.0)));
    areas = max(areas * side, 1e-36);
    float inverse_area = 1.0 / dot(areas, vec3(1.0));
    vec3 weights = areas * inverse_area;
    inverse_area = e.line ? 0.0 : min(inverse_area, 1e30) * side;
    vec3 across = cross(rows[1], rows[2]) * (inverse_area * gesso.viewport.x);
    vec3 down = cross(rows[2], rows[0]) * (inverse_area * gesso.viewport.y);

    gesso_surface s = gesso_make_surface(e, e.line ? gesso_line_weights(corners[0], corners[2]) : weights,
                                         across - weights * dot(across, vec3(1.0)),
                                         down - weights * dot(down, vec3(1.0)), gesso.eye);
    s.pixel = pixel;
    return s;
}
