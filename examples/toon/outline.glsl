// Draws ink where the depth's second difference is over a hundredth of the depth. On a plane it is about zero.

float depth_at(int x, int y)
{
    return texture(depths, (gl_FragCoord.xy + vec2(x, y)) / gesso.size).r;
}

void main()
{
    float here = depth_at(0, 0);
    float bend = max(abs(depth_at(-1, 0) + depth_at(1, 0) - 2.0 * here), abs(depth_at(0, -1) + depth_at(0, 1) - 2.0 * here));
    color = bend > 0.01 * here ? vec4(ink, 1.0) : vec4(0.0);
}
