// Brings a picture from memory into the bound framebuffer. With `weighs_background` it gives instead the factor for the
// background: its own share of the pixel, plus what shows through glass and catchers, which is in `source`.

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    color = texelFetch(source, pixel, 0);
    if (weighs_background)
        color += texelFetch(prepass, pixel, 0).y;
}
