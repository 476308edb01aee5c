// The display transform: the steps of colormgmt/chain_apply.c, in GLSL. drw/display.c generates `transform`, which
// calls them in order. A step's numbers are `count` texels of the texture `data`, starting at index `at`.

const int DATA_WIDTH_BITS = 10;  // DATA_WIDTH in drw/display.c is 2 to this power.
const float MAX_HALF = 65504.0;

vec4 datum(int at)
{
    return texelFetch(data, ivec2(at & ((1 << DATA_WIDTH_BITS) - 1), at >> DATA_WIDTH_BITS), 0);
}

vec3 step_power(vec3 c, int at, int count)
{
    return mix(c, min(pow(max(c, 1e-37), datum(at).rgb), 1e30), greaterThan(c, vec3(0.0)));
}

// A cubic Hermite spline, continued by straight lines. After the first texel, each has a knot's x, y and slope.
float spline(float value, int at, int count)
{
    int i = 1;
    while (i + 2 < count && value > datum(at + i + 1).x)
        i++;
    vec3 a = datum(at + i).xyz, b = datum(at + i + 1).xyz;
    float x = clamp(value, a.x, b.x), width = b.x - a.x, t = (x - a.x) / width, s = 1.0 - t;
    return a.y + (b.y - a.y) * t * t * (3.0 - 2.0 * t) + width * t * s * (a.z * s - b.z * t) +
           (value - x) * (value < x ? a.z : b.z);
}

vec3 step_spline(vec3 c, int at, int count)
{
    vec3 curved = vec3(spline(c.r, at, count), spline(c.g, at, count), spline(c.b, at, count));
    return mix(c, curved, notEqual(datum(at).rgb, vec3(0.0)));
}

// A look-up table for each channel, whose entries are evenly spaced in the fourth root of the value.
vec3 step_table(vec3 c, int at, int count)
{
    vec3 place = sqrt(sqrt(clamp(c, 0.0, 1.0))) * float(count - 1);
    ivec3 piece = min(ivec3(place), count - 2), i = at + piece;
    return mix(vec3(datum(i.r).r, datum(i.g).g, datum(i.b).b),
               vec3(datum(i.r + 1).r, datum(i.g + 1).g, datum(i.b + 1).b), place - vec3(piece));
}

vec3 step_decode(vec3 c, int at, int count)
{
    return min(gesso_srgb_decode(c), 1e30);
}

vec3 step_encode(vec3 c, int at, int count)
{
    return gesso_srgb_encode(clamp(c, 0.0, 1.0));
}

vec3 step_matrix(vec3 c, int at, int count)
{
    return vec4(c, 1.0) * mat3x4(datum(at), datum(at + 1), datum(at + 2));
}

// Khronos's PBR Neutral tone mapper, with the constants and the letters of its specification.
vec3 step_neutral(vec3 c, int at, int count)
{
    const float f90 = 0.04, ks = 0.8 - f90, kd = 0.15;
    c = max(c, 0.0);
    float x = min(c.r, min(c.g, c.b));
    c -= x <= 2.0 * f90 ? x - x * x / (4.0 * f90) : f90;
    float p = max(c.r, max(c.g, c.b)), pn = 1.0 - (1.0 - ks) * (1.0 - ks) / (p + 1.0 - 2.0 * ks);
    return p <= ks ? c : mix(vec3(pn), c * (pn / p), 1.0 / (kd * (p - pn) + 1.0));
}

// Clamps to the gamut. A colour that is farther outside than a tolerance becomes the warning colour.
vec3 step_limit(vec3 c, int at, int count)
{
    vec3 inside = clamp(c, 0.0, 1.0);
    return any(greaterThan(abs(c - inside), datum(at).aaa)) ? datum(at).rgb : inside;
}

// A 3D look-up table, with tetrahedral interpolation. Its alpha says where to show the warning colour.
vec3 step_cube(vec3 c, int at, int count)
{
    int side = int(datum(at + 1).x);
    ivec3 strides = ivec3(1, side, side * side);
    vec3 place = clamp(c, 0.0, 1.0) * float(side - 1);
    ivec3 cell = min(ivec3(place), side - 2);
    vec3 parts = place - vec3(cell);
    int node = at + 2 + cell.x + cell.y * strides.y + cell.z * strides.z;
    vec4 corner = datum(node), value = corner;
    for (int turn = 0; turn < 3; turn++) {
        int axis = parts.x >= max(parts.y, parts.z) ? 0 : parts.y >= parts.z ? 1 : 2;
        node += strides[axis];
        value += (datum(node) - corner) * parts[axis];
        corner = datum(node);
        parts[axis] = -1.0;
    }
    return value.a > datum(at).a ? datum(at).rgb : value.rgb;
}

vec3 transform(vec3 c);

void main()
{
    // NaNs are found by their bits, because a compiler may assume that there are none.
    vec4 stored = texelFetch(source, ivec2(gl_FragCoord.xy), 0);
    bvec4 is_nan = greaterThan(floatBitsToUint(stored) & 0x7FFFFFFFu, uvec4(0x7F800000u));
    vec4 light = mix(clamp(stored, -MAX_HALF, MAX_HALF), vec4(0.0), is_nan);
    color = vec4(transform(light.a > 0.0 && light.a < 1.0 ? light.rgb / light.a : light.rgb), light.a);
}
