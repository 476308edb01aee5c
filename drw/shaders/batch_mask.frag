// Writes a depth where one batch has a fragment, so that the early depth test spares its shader all other pixels. Where
// `covered` is zero, the fragments are left over from an earlier picture, and the mask stays zero.

void main()
{
    uvec4 shares, sources;
    gesso_load_fragments(shares, sources);
    bvec4 found;
    for (int i = 0; i < 4; i++)
        found[i] = gesso_is_in_batch(shares[i]);
    gl_FragDepth = any(found) ? texelFetch(covered, ivec2(gl_FragCoord.xy), 0).x : 0.0;
}
