// Lays the mean of 3 x 3 pixels of fog over the base's picture.

void main()
{
    vec4 mean = vec4(0.0);
    for (int i = 0; i < 9; i++)
        mean += texture(fog, (gl_FragCoord.xy + vec2(i % 3 - 1, i / 3 - 1)) / gesso.size) / 9.0;
    color = mean + (1.0 - mean.a) * texelFetch(base, ivec2(gl_FragCoord.xy), 0);
}
