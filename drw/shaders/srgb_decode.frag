// Decodes one mipmap level of an sRGB image to linear values, as hardware sRGB does to each texel before it filters.

void main()
{
    vec4 codes = texelFetch(source, ivec2(gl_FragCoord.xy), level);
    color = vec4(gesso_srgb_decode(codes.rgb), codes.a);
}
