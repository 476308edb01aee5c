// The GLSL functions that the material nodes in nodes.c call. compile.c puts this file before each material's code.
//
// The CPU has its own version of most of them, in nodes.c, procedural.c and program.c, where the constants are
// explained. Change both together; tests/material_agreement.c compares them.

// The surface at a neighbouring pixel, for finite differences. Only its positions and coordinates change.

gesso_surface gesso_moved(gesso_surface s, gesso_change by)
{
    s.position += by.position;
    s.local += by.local;
    s.uv += by.uv;
    s.second_uv += by.second_uv;
    return s;
}

// Division by zero gives 0.
vec3 gesso_divide(vec3 a, vec3 b)
{
    return mix(a / b, vec3(0.0), equal(b, vec3(0.0)));
}

float gesso_divide(float a, float b)
{
    return b == 0.0 ? 0.0 : a / b;
}

// GLSL's pow is undefined for a negative base. This allows one with a whole exponent, and otherwise gives 0.
float gesso_power(float a, float b)
{
    float side = a > 0.0 ? 1.0 : 1.0 - 2.0 * mod(b, 2.0);
    return a > 0.0 || (a < 0.0 && b == floor(b)) ? side * pow(abs(a), b) : float(b == 0.0);
}

vec3 gesso_power(vec3 a, vec3 b)
{
    return vec3(gesso_power(a.x, b.x), gesso_power(a.y, b.y), gesso_power(a.z, b.z));
}

vec4 gesso_with_length(vec3 v)
{
    return vec4(v, length(v));
}

// How far `value` is from `from` towards `to`, between 0 and 1.
float gesso_along(float value, float from, float to)
{
    return clamp((value - from) / max(to - from, 1e-9), 0.0, 1.0);
}

// Samples an image over a pixel's footprint. On a software device, anisotropic filtering takes ten times as long as
// trilinear, so there this picks one mipmap level between those for the footprint's short and long axes.
vec4 gesso_image(sampler2D image, vec2 uv, vec2 across, vec2 down)
{
#if GESSO_SOFTWARE
    vec2 size = vec2(textureSize(image, 0));
    across *= size;
    down *= size;
    float area = max(abs(across.x * down.y - across.y * down.x), 0.25 * max(dot(across, across), dot(down, down)));
    return textureLod(image, uv, 0.5 * log2(area + 1e-9));
#else
    return textureGrad(image, uv, across, down);
#endif
}

// Scales, rotates and offsets as KHR_texture_transform does, but with the angle in degrees.
vec4 gesso_uv_transform(vec3 uv, vec3 offset, float rotation, vec3 scale)
{
    float c = cos(radians(rotation)), s = sin(radians(rotation));
    uv *= scale;
    return vec4(offset + vec3(c * uv.x + s * uv.y, c * uv.y - s * uv.x, uv.z), 0.0);
}

// Three numbers in [0, 1) for a cell. The hash is pcg3d: Jarzynski and Olano, "Hash Functions for GPU Rendering", 2020.
vec3 gesso_random(ivec3 cell)
{
    uvec3 v = uvec3(cell) * 1664525u + 1013904223u;
    for (int turn = 0; turn < 2; turn++) {
        v.x += v.y * v.z;
        v.y += v.z * v.x;
        v.z += v.x * v.y;
        v ^= turn == 0 ? v >> 16 : uvec3(0u);
    }
    return vec3(v >> 8) / 16777216.0;
}

// Perlin's gradient noise, "Improving Noise", 2002. The three channels take the same gradients in different orders.
vec3 gesso_gradient_noise(vec3 point)
{
    vec3 cell = floor(point);
    vec3 part = point - cell;
    vec3 sum = vec3(0.0);
    vec3 fade = part * part * part * (10.0 + part * (6.0 * part - 15.0));
    for (int i = 0; i < 8; i++) {
        ivec3 corner = ivec3(i, i >> 1, i >> 2) & 1;
        vec3 slope = gesso_random(ivec3(cell) + corner) * 2.0 - 1.0;
        vec3 weights = mix(1.0 - fade, fade, vec3(corner));
        sum += (part - vec3(corner)) * mat3(slope, slope.yzx, slope.zxy) * (weights.x * weights.y * weights.z);
    }
    return sum;
}

// Fractal noise. Each octave has twice the frequency of the last, and `roughness` times its weight.
vec4 gesso_noise(vec3 point, float octaves, float roughness)
{
    const float max_octaves = 12.0, octave_shift = 0.37, contrast = 0.8;
    vec4 sum = vec4(0.0); // The weighted noise, and in alpha the sum of the weights.
    float weight = 1.0;
    float left = clamp(octaves, 1.0, max_octaves);
    do {
        sum += vec4(gesso_gradient_noise(point), 1.0) * (weight * min(left, 1.0));
        point = 2.0 * point + octave_shift;
        weight *= clamp(roughness, 0.0, 1.0);
    } while (--left > 0.0);
    return vec4(clamp(0.5 + contrast * sum.rgb / sum.a, 0.0, 1.0), 0.0);
}

// The nearest feature point's colour and distance: Worley, "A Cellular Texture Basis Function", 1996.
vec4 gesso_voronoi(vec3 point, float randomness)
{
    vec4 nearest = vec4(100.0);
    for (int i = 0; i < 27; i++) {
        vec3 cell = floor(point) + vec3(i % 3, i / 3 % 3, i / 9) - 1.0;
        vec3 own = gesso_random(ivec3(cell));
        float apart = distance(cell + mix(vec3(0.5), own, clamp(randomness, 0.0, 1.0)), point);
        nearest = apart < nearest.a ? vec4(fract(own * 251.0), apart) : nearest;
    }
    return nearest;
}

// A checker, box-filtered over `width`. Along each axis it is a square wave, whose mean over an interval is a
// difference of its integral, a triangle wave. The small offset keeps a flat face off the cells' borders.
vec4 gesso_checker(vec3 point, vec3 width, vec3 a, vec3 b)
{
    width = max(abs(width), 1e-3);
    point += 1e-3;
    vec3 wave = (abs(mod(point - 0.5 * width, 2.0) - 1.0) - abs(mod(point + 0.5 * width, 2.0) - 1.0)) / width;
    float value = clamp(0.5 - 0.5 * wave.x * wave.y * wave.z, 0.0, 1.0);
    return vec4(mix(a, b, value), value);
}

// A dielectric's reflectance for unpolarised light.
float gesso_fresnel(float cosine, float ior)
{
    float squared = ior * ior - 1.0 + cosine * cosine;
    float g = sqrt(max(squared, 0.0));
    float a = (g - cosine) / (g + cosine + 1e-9);
    float b = (cosine * (g + cosine) - 1.0) / (cosine * (g - cosine) + 1.0);
    return squared > 0.0 ? 0.5 * a * a * (1.0 + b * b) : 1.0;
}

// Decodes a tangent-space normal. A texel that encodes the zero vector gives the surface's own normal.
vec4 gesso_normal_map(gesso_surface s, vec3 color, float strength)
{
    vec3 tilt = (color * 2.0 - 1.0) * vec3(strength, strength, 1.0);
    return vec4(gesso_unit(mat3(s.tangent, s.bitangent, s.normal) * tilt + s.normal * 1e-6), 0.0);
}

// Tilts a normal by a height's change to the next pixel across and down, which is `rise`.
// After Mikkelsen, "Bump Mapping Unparametrized Surfaces on the GPU", 2010.
vec4 gesso_bump(gesso_surface s, vec2 rise, vec3 normal)
{
    vec3 first = cross(s.dy.position, normal);
    vec3 second = cross(normal, s.dx.position);
    float area = dot(s.dx.position, first);
    return vec4(gesso_unit((abs(area) + 1e-30) * normal - sign(area) * (rise.x * first + rise.y * second)), 0.0);
}
