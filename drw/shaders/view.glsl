// What every shader may use. The back end defines gesso_vertex_index and gesso_device_clip(p) before it.

layout(std140, binding = 0) uniform gesso_view {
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

    // The rest is the host's own.
    vec2 depth_terms;
    float line_width;
    float point_size;
    vec4 viewport;  // The scale and offset from gl_FragCoord to clip space.
    vec4 clip_from_pixels;
    vec4 quad_edges;
    vec3 quad_origin;
    uint batch;
    ivec4 texels_per_pixel;
    ivec2 first_texel;
    int tap_count;
    vec4 taps[24];  // The offset in pixels; then, packed, the offset in texels and the weight.
} gesso;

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
