// The types of vertices and surfaces, and the functions that load instances and vertices from the buffers of
// drw/geometry.c. Members whose names start with gesso_ are the host's own.

GESSO_TABLE(0, rgba32ui, gesso_vertices);
GESSO_TABLE(1, r32ui, gesso_indices);
GESSO_TABLE(2, rgba32ui, gesso_instances);
GESSO_TABLE(3, rgba32ui, gesso_attributes);

struct gesso_vertex {
    vec3 position;  // In render space.
    vec3 normal;    // Likewise.
    vec3 local;     // In the mesh's own space.
    vec2 uv;
    vec2 second_uv;
    vec4 vertex_color;
    vec4 color;     // The material's base colour factor.
    uint object;    // The node's index.
    uint material;
    uvec2 gesso_tangents;
    int gesso_texels;  // Where its attributes start.
};

// How a surface changes from one pixel to the next.
struct gesso_change {
    vec3 position;
    vec3 normal;
    vec3 local;
    vec2 uv;
    vec2 second_uv;
};

struct gesso_surface {
    vec3 position;
    vec3 normal;  // On the side that is seen.
    vec3 tangent;
    vec3 bitangent;
    vec3 face_normal;
    vec3 local;
    vec2 uv;
    vec2 second_uv;
    vec4 vertex_color;
    vec4 color;
    uint object;
    uint material;
    vec3 to_eye;
    float depth;  // Along the view axis.
    vec2 pixel;   // Where in the framebuffer it is being shaded.
    bool front;
    float scale;  // The mesh's scale in the world.
    gesso_change dx, dy;
    vec3 gesso_weights;
    int gesso_values;
    ivec3 gesso_texels;
};

struct gesso_instance {
    mat3x4 rows;
    uint index_offset;
    uint corners;
    vec4 color;
    vec3 center;
    int values;
    uvec4 ids;  // The object and the material; the offset and the stride of its attributes.
};

const uint GESSO_NO_NORMAL = 0x80008000u;

gesso_instance gesso_load_instance(uint index)
{
    int at = int(index) * 6;
    mat3x4 rows = mat3x4(uintBitsToFloat(gesso_fetch(gesso_instances, at)),
                         uintBitsToFloat(gesso_fetch(gesso_instances, at + 1)),
                         uintBitsToFloat(gesso_fetch(gesso_instances, at + 2)));
    uvec4 words = gesso_fetch(gesso_instances, at + 3), more = gesso_fetch(gesso_instances, at + 4);
    return gesso_instance(rows, words.x, words.y, vec4(unpackHalf2x16(words.z), unpackHalf2x16(words.w)),
                          uintBitsToFloat(more.xyz), int(more.w), gesso_fetch(gesso_instances, at + 5));
}

// Decodes an octahedral normal (Cigolle et al., "A Survey of Efficient Representations for Independent Unit Vectors",
// 2014) from two signed shorts.
vec3 gesso_unpack_normal(uint bits)
{
    vec2 folded = vec2(ivec2(bits << 16, bits) >> 16) * (1.0 / 32767.0);
    float z = 1.0 - abs(folded.x) - abs(folded.y);
    vec2 fold = vec2(max(-z, 0.0));
    vec3 normal = vec3(folded + mix(-fold, fold, lessThan(folded, vec2(0.0))), z);
    return normal * (bits == GESSO_NO_NORMAL ? 0.0 : inversesqrt(dot(normal, normal)));
}

// Normalises a vector. Zero stays zero, and no length is too small or too large to square.
vec3 gesso_unit(vec3 v)
{
    v *= 1.0 / (abs(v.x) + abs(v.y) + abs(v.z) + 1e-37);
    return v * inversesqrt(max(dot(v, v), 1e-30));
}

float gesso_handedness(mat3x4 rows)
{
    return dot(rows[0].xyz, cross(rows[1].xyz, rows[2].xyz)) < 0.0 ? -1.0 : 1.0;
}

// The cofactor matrix: `normal * gesso_normal_matrix(rows)` is the normal in render space, not normalised.
mat3 gesso_normal_matrix(mat3x4 rows)
{
    vec3 x = rows[0].xyz, y = rows[1].xyz, z = rows[2].xyz;
    return mat3(cross(y, z), cross(z, x), cross(x, y)) * gesso_handedness(rows);
}

#ifdef GESSO_HAS_EXTRAS
const int GESSO_EXTRA_TEXEL = 2;  // As in drw/mesh.h.

vec4 gesso_named_texel(int first, int index)
{
    return uintBitsToFloat(gesso_fetch(gesso_attributes, first + GESSO_EXTRA_TEXEL + 1 + index));
}

// One of the engine's `attributes`. Missing components are 0, but the fourth is 1. A mesh without it gives four zeros.
vec4 gesso_attribute(gesso_vertex v, int index)
{
    return gesso_named_texel(v.gesso_texels, index);
}

vec4 gesso_attribute(gesso_surface s, int index)
{
    return mat3x4(gesso_named_texel(s.gesso_texels.x, index), gesso_named_texel(s.gesso_texels.y, index),
                  gesso_named_texel(s.gesso_texels.z, index)) * s.gesso_weights;
}

// Its place among the vertices of its primitive in the file.
int gesso_vertex_number(gesso_vertex v)
{
    return int(gesso_fetch(gesso_attributes, v.gesso_texels + GESSO_EXTRA_TEXEL).w);
}
#endif

#ifdef GESSO_HAS_POSITION
vec3 position(gesso_vertex v);
#endif

// `bits` is what gesso_vertices holds at `index`.
gesso_vertex gesso_make_vertex(gesso_instance instance, uint index, uvec4 bits)
{
    vec3 stored = uintBitsToFloat(bits.xyz);
    int at = int(index * instance.ids.w + instance.ids.z);
    uvec4 first = gesso_fetch(gesso_attributes, at);
    uvec4 second = gesso_fetch(gesso_attributes, instance.ids.w >= 2u ? at + 1 : 1);
    vec3 normal = gesso_unpack_normal(bits.w);
#ifdef GESSO_HAS_EXTRAS
    normal += uintBitsToFloat(gesso_fetch(gesso_attributes, at + GESSO_EXTRA_TEXEL).xyz);
#endif
    gesso_vertex v = gesso_vertex(vec4(stored, 1.0) * instance.rows,
                                  gesso_unit(normal * gesso_normal_matrix(instance.rows)),
                                  stored + instance.center, uintBitsToFloat(first.xy), uintBitsToFloat(second.xy),
                                  vec4(unpackHalf2x16(first.z), unpackHalf2x16(first.w)), instance.color,
                                  instance.ids.x, instance.ids.y, second.zw, at);
#ifdef GESSO_HAS_POSITION
    v.position = position(v);
#endif
    return v;
}
