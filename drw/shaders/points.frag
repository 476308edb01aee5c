// The opaque surface at each pixel's centre, as the four texels of a drw_point.

layout(location = 0) out uvec4 normal_and_instance;
layout(location = 1) out uvec4 position_and_vertex;
layout(location = 2) out uvec4 uv_and_weights;
layout(location = 3) out uvec4 local_position;

void main()
{
    uvec4 shares, sources;
    gesso_load_fragments(shares, sources);
    if (sources.x >> 27 != 0u || !gesso_is_in_batch(shares.x))
        discard;
    gesso_surface s = gesso_load_surface(shares.x >> 8, sources.x, gl_FragCoord.xy);
#ifdef GESSO_HAS_MATERIAL
    s.normal = gesso_evaluate(s).normal;
#endif
    normal_and_instance = uvec4(floatBitsToUint(s.normal), (shares.x >> 8) + 1u);
    position_and_vertex = uvec4(floatBitsToUint(s.position), sources.x);
    uv_and_weights = floatBitsToUint(vec4(s.uv, s.gesso_weights.xy));
    local_position = floatBitsToUint(vec4(s.local, 0.0));
}
