// The start of every shader: the uniforms of the view, in the global `gesso`, and functions that project with them. The
// back end defines gesso_vertex_index and gesso_device_clip(p) before this file.

struct gesso_view {
    mat4 clip_from_render;
    mat4 view_from_render;  // View space has x right and y up, and looks along -z.
    vec4 eye;               // A point, or with w = 0 the direction to an orthographic camera.
    vec4 lens;              // The scale and offset from pixels to view space at distance 1.
    vec4 region;            // The host framebuffer's corner in the whole frame, and the whole frame's size.
    vec2 size;              // Of the bound framebuffer.
    float time;
    float perspective;      // 1 or 0.
    float pixels_per_unit;  // At distance 1.
    float aperture;
    float focus_distance;
    int round;
    vec3 origin;            // Of render space, in the world.

    // The rest is the host's own.
    vec2 depth_terms;        // Clip space's z is depth_terms.x + depth_terms.y * distance.
    float line_width;        // In pixels, like the next.
    float point_size;
    vec4 viewport;           // The scale and offset from gl_FragCoord to clip space.
    vec4 clip_from_pixels;   // A mat2, from an offset in the picture's pixels to one in clip space.
    vec4 quad_edges;         // The two edges of quad.vert's parallelogram, in clip space.
    vec3 quad_origin;        // Its first corner.
    uint batch;              // The batch being shaded.
    ivec4 texels_per_pixel;  // A matrix by columns, from a pixel to its own texel: see drw/sampling.h.
    ivec2 first_texel;       // The corner of the tile of samples.
    int tap_count;
    int is_transparent;      // 1 while a transparent layer is gathered or shaded.
    int is_last_layer;       // 1 while the last transparent layer is peeled.
} gesso;

// The host's tables of integers. They are images in a shader that would otherwise have too many samplers.
// An image has a name of its own, because the vertex stage still declares the sampler.
#ifdef GESSO_TABLES_ARE_IMAGES
#define GESSO_TABLE(slot, format, name) layout(format, binding = slot) readonly uniform highp uimageBuffer name##_image
#define GESSO_PIXEL_TABLE(slot, name) layout(rgba32ui, binding = slot) readonly uniform highp uimage2D name##_image
#define gesso_fetch(table, index) imageLoad(table##_image, index)
#define gesso_fetch_pixel(table, pixel) imageLoad(table##_image, pixel)
#else
#define GESSO_TABLE(slot, format, name) layout(binding = slot) uniform usamplerBuffer name
#define GESSO_PIXEL_TABLE(slot, name) layout(binding = slot) uniform usampler2D name
#define gesso_fetch(table, index) texelFetch(table, index)
#define gesso_fetch_pixel(table, pixel) texelFetch(table, pixel, 0)
#endif

// drw_uniforms comes as texels, because llvmpipe takes ten times as long to compile and to run a read from a uniform
// block.
GESSO_TABLE(7, rgba32ui, gesso_view_texels);

vec4 gesso_view_floats(int index)
{
    return uintBitsToFloat(gesso_fetch(gesso_view_texels, index));
}

mat4 gesso_view_matrix(int at)
{
    return mat4(gesso_view_floats(at), gesso_view_floats(at + 1), gesso_view_floats(at + 2), gesso_view_floats(at + 3));
}

// Runs before main. The numbers count the groups of four words in drw_uniforms (drw/view.h).
void gesso_load_view()
{
    gesso.clip_from_render = gesso_view_matrix(0);
    gesso.view_from_render = gesso_view_matrix(4);
    gesso.eye = gesso_view_floats(8);
    gesso.lens = gesso_view_floats(9);
    gesso.region = gesso_view_floats(10);

    vec4 frame = gesso_view_floats(11);
    gesso.size = frame.xy;
    gesso.time = frame.z;
    gesso.perspective = frame.w;

    vec4 lens = gesso_view_floats(12);
    gesso.pixels_per_unit = lens.x;
    gesso.aperture = lens.y;
    gesso.focus_distance = lens.z;
    gesso.round = int(lens.w);

    vec4 raster = gesso_view_floats(13);
    gesso.depth_terms = raster.xy;
    gesso.line_width = raster.z;
    gesso.point_size = raster.w;

    gesso.viewport = gesso_view_floats(14);
    gesso.clip_from_pixels = gesso_view_floats(15);
    gesso.quad_edges = gesso_view_floats(16);

    uvec4 quad = gesso_fetch(gesso_view_texels, 17);
    gesso.quad_origin = uintBitsToFloat(quad.xyz);
    gesso.batch = quad.w;

    gesso.texels_per_pixel = ivec4(gesso_fetch(gesso_view_texels, 18));

    ivec4 tile = ivec4(gesso_fetch(gesso_view_texels, 19));
    gesso.first_texel = tile.xy;
    gesso.tap_count = tile.z;
    gesso.is_transparent = tile.w;

    uvec4 last = gesso_fetch(gesso_view_texels, 20);
    gesso.origin = uintBitsToFloat(last.xyz);
    gesso.is_last_layer = int(last.w);
}

// A tap of the pixel filter. xy is its offset in pixels, and z packs its offset in texels and its weight.
vec4 gesso_tap(int index)
{
    return gesso_view_floats(21 + index);
}

// The host's own main calls gesso_load_view, and then the shader's.
#define main gesso_main

const float GESSO_PI = 3.14159265358979;
const float GESSO_FAR = 1e10;  // The distance of the background.

// For gl_Position.
vec4 gesso_project(vec3 position)
{
    vec4 clip = gesso.clip_from_render * vec4(position, 1.0);
    return gesso_device_clip(clip);
}

// How much larger than at distance 1 a pixel is at this distance along the view axis.
float gesso_spread(float depth)
{
    return gesso.perspective > 0.0 ? depth : 1.0;
}

// The point in view space that a pixel of the bound framebuffer shows at this distance.
vec3 gesso_view_position(vec2 pixel, float depth)
{
    return vec3((pixel * gesso.lens.xy + gesso.lens.zw) * gesso_spread(depth), -depth);
}

// The distance that a value in a depth attachment stands for.
float gesso_linear_depth(float stored)
{
    vec2 terms = gesso.depth_terms;
    return gesso.perspective > 0.0 ? terms.x / (stored - terms.y) : (stored - terms.x) / terms.y;
}
