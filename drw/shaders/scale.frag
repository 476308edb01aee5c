// Copies an image, times a factor.

void main()
{
    color = texelFetch(source, ivec2(gl_FragCoord.xy), 0) * factor;
}
