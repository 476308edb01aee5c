// Follows a procedural shader's own main, unless that discards. It stores which draw was hit, and how far away.

layout(location = 0) out uvec2 gesso_stored_hit;

void gesso_store_hit()
{
    gesso_stored_hit = uvec2(gesso.batch, floatBitsToUint(gesso_linear_depth(gl_FragCoord.z)));
}
