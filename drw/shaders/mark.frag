// Leaves a depth where a batch has a fragment, so that the early depth test spares its shader all other pixels.

void main()
{
    if (!any(equal(texelFetch(batches, ivec2(gl_FragCoord.xy), 0), uvec4(gesso.batch))))
        discard;
}
