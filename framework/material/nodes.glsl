// What the table in nodes.c calls.

gesso_surface gesso_moved(gesso_surface s, gesso_change by)
{
    s.position += by.position;
    s.local += by.local;
    s.uv += by.uv;
    s.second_uv += by.second_uv;
    return s;
}

vec3 gesso_divide(vec3 a, vec3 b)
{
    return mix(a / b, vec3(0.0), equal(b, vec3(0.0)));
}

float gesso_divide(float a, float b)
{
    return b == 0.0 ? 0.0 : a / b;
}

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

float gesso_along(float value, float from, float to)
{
    return clamp((value - from) / max(to - from, 1e-9), 0.0, 1.0);
}

// In software, anisotropic filtering takes ten times as long. A level between the footprint's two widths does instead.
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

// As KHR_texture_transform has it, but in degrees.
vec4 gesso_uv_transform(vec3 uv, vec3 offset, float rotation, vec3 scale)
{
    float c = cos(radians(rotation)), s = sin(radians(rotation));
    uv *= scale;
    return vec4(offset + vec3(c * uv.x + s * uv.y, c * uv.y - s * uv.x, uv.z), 0.0);
}

// From 0 to 1. The hash is pcg3d of Jarzynski and Olano, "Hash Functions for GPU Rendering", 2020.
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
    vec3 cell = floor(point), part = point - cell, sum = vec3(0.0);
    vec3 fade = part * part * part * (10.0 + part * (6.0 * part - 15.0));
    for (int i = 0; i < 8; i++) {
        ivec3 corner = ivec3(i, i >> 1, i >> 2) & 1;
        vec3 slope = gesso_random(ivec3(cell) + corner) * 2.0 - 1.0, weights = mix(1.0 - fade, fade, vec3(corner));
        sum += (part - vec3(corner)) * mat3(slope, slope.yzx, slope.zxy) * (weights.x * weights.y * weights.z);
    }
    return sum;
}

vec4 gesso_noise(vec3 point, float octaves, float roughness)
{
    vec4 sum = vec4(0.0);
    float weight = 1.0, left = clamp(octaves, 1.0, 12.0);
    do {
        sum += vec4(gesso_gradient_noise(point), 1.0) * (weight * min(left, 1.0));
        point = 2.0 * point + 0.37;
        weight *= clamp(roughness, 0.0, 1.0);
    } while (--left > 0.0);
    return vec4(clamp(0.5 + 0.8 * sum.rgb / sum.a, 0.0, 1.0), 0.0);
}

// The nearest point's own colour, and the distance to it: Worley, "A Cellular Texture Basis Function", 1996.
vec4 gesso_voronoi(vec3 point, float randomness)
{
    vec4 nearest = vec4(100.0);
    for (int i = 0; i < 27; i++) {
        vec3 cell = floor(point) + vec3(i % 3, i / 3 % 3, i / 9) - 1.0, own = gesso_random(ivec3(cell));
        float apart = distance(cell + mix(vec3(0.5), own, clamp(randomness, 0.0, 1.0)), point);
        nearest = apart < nearest.a ? vec4(fract(own * 251.0), apart) : nearest;
    }
    return nearest;
}

// A square wave's mean over a pixel is a difference of its integral. The nudge keeps flat faces off the cells' borders.
vec4 gesso_checker(vec3 point, vec3 width, vec3 a, vec3 b)
{
    width = max(abs(width), 1e-3);
    point += 1e-3;
    vec3 wave = (abs(mod(point - 0.5 * width, 2.0) - 1.0) - abs(mod(point + 0.5 * width, 2.0) - 1.0)) / width;
    float value = clamp(0.5 - 0.5 * wave.x * wave.y * wave.z, 0.0, 1.0);
    return vec4(mix(a, b, value), value);
}

// Of a dielectric, for unpolarised light.
float gesso_fresnel(float cosine, float ior)
{
    float squared = ior * ior - 1.0 + cosine * cosine, g = sqrt(max(squared, 0.0));
    float a = (g - cosine) / (g + cosine + 1e-9), b = (cosine * (g + cosine) - 1.0) / (cosine * (g - cosine) + 1.0);
    return squared > 0.0 ? 0.5 * a * a * (1.0 + b * b) : 1.0;
}

vec4 gesso_normal_map(gesso_surface s, vec3 color, float strength)
{
    vec3 tilt = (color * 2.0 - 1.0) * vec3(strength, strength, 1.0);
    return vec4(gesso_unit(mat3(s.tangent, s.bitangent, s.normal) * tilt + s.normal * 1e-6), 0.0);
}

// Mikkelsen, "Bump Mapping Unparametrized Surfaces on the GPU", 2010.
vec4 gesso_bump(gesso_surface s, vec2 rise, vec3 normal)
{
    vec3 first = cross(s.dy.position, normal), second = cross(normal, s.dx.position);
    float area = dot(s.dx.position, first);
    return vec4(gesso_unit((abs(area) + 1e-30) * normal - sign(area) * (rise.x * first + rise.y * second)), 0.0);
}
