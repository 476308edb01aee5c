// Adds the splats to what they leave of the base's picture. With `weighs_background` it gives instead the factor for the
// background.

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec2 left = texelFetch(factors, pixel, 0).xy;
    vec4 codes = texelFetch(colors, pixel, 0);
    vec4 splats = vec4(gesso_swatch(codes.rgb / max(codes.a, 1e-20)), 1.0) * codes.a;
    color = weighs_background ? vec4(left.y) : splats + left.x * texelFetch(base, pixel, 0);
}
