// The sRGB curves of IEC 61966-2-1. The host declares GESSO_LINEAR, GESSO_FROM_REC709 and GESSO_TO_REC709 before it.

vec3 gesso_srgb_decode(vec3 codes)
{
    return mix(pow((max(codes, 0.0) + 0.055) / 1.055, vec3(2.4)), codes / 12.92, lessThanEqual(codes, vec3(0.04045)));
}

vec3 gesso_srgb_encode(vec3 light)
{
    vec3 curved = 1.055 * pow(max(light, 0.003), vec3(1.0 / 2.4)) - 0.055;
    return mix(curved, light * 12.92, lessThanEqual(light, vec3(0.0031308)));
}

// Minimax fits from 0 to 1, without pow. They err by at most 0.34 and 0.11 of an 8-bit code.

vec3 gesso_srgb_decode_fast(vec3 codes)
{
    vec3 curved = 0.00163325 + codes * (0.01210041 + codes * (0.66656906 + codes * 0.31969728));
    return mix(curved, codes / 12.92, lessThanEqual(codes, vec3(0.04045)));
}

vec3 gesso_srgb_encode_fast(vec3 light)
{
    vec3 root = sqrt(max(light, 0.0));
    vec3 curved = 0.30211285 * sqrt(root) + 0.82770763 * root - 0.05225596 * light - 0.07756452;
    return mix(curved, light * 12.92, lessThanEqual(light, vec3(0.0031308)));
}

// An sRGB colour that is written in a shader, in the working space.
vec3 gesso_swatch(vec3 codes)
{
    return GESSO_LINEAR == 1 ? GESSO_FROM_REC709 * gesso_srgb_decode(codes) : codes;
}

// A GESSO_RAMP's colour at a position from 0 to 1. Its first and last texels are at those ends.
vec3 gesso_ramp(sampler2D ramp, float position)
{
    float width = float(textureSize(ramp, 0).x);
    return textureLod(ramp, vec2((clamp(position, 0.0, 1.0) * (width - 1.0) + 0.5) / width, 0.5), 0.0).rgb;
}
