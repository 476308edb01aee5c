// Stores the opaque surface at each pixel's centre, as the four arrays of drw_points. In the first round, tap 0 is at
// the centre, so that surface is the first fragment if it comes from that tap.

layout(location = 0) out uvec4 normal_and_instance;
layout(location = 1) out uvec4 position_and_vertex;
layout(location = 2) out uvec4 uv_and_weights;
layout(location = 3) out uvec4 local_position;

void main()
{
    uvec4 shares, sources;
    gesso_load_fragments(shares, sources);
    if (gesso_fragment_tap(sources.x) != 0 || !gesso_is_in_batch(shares.x))
        discard;
    uint instance = gesso_fragment_instance(shares.x);
    gesso_surface s = gesso_load_surface(instance, sources.x, gl_FragCoord.xy);
#ifdef GESSO_HAS_MATERIAL
    s.normal = gesso_evaluate(s).normal;
#endif
    normal_and_instance = uvec4(floatBitsToUint(s.normal), instance + 1u);
    position_and_vertex = uvec4(floatBitsToUint(s.position), sources.x);
    uv_and_weights = floatBitsToUint(vec4(s.uv, s.gesso_weights.xy));
    local_position = floatBitsToUint(vec4(s.local, 0.0));
}
