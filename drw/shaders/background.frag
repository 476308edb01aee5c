// The background: a vertical gradient, times an equirectangular environment if there is one. With `by_share` it is
// weighted by the share of the pixel that no surface covers.

const float MAX_HALF = 65504.0;

void main()
{
    vec2 pixel = gl_FragCoord.xy;
    float down = is_frame ? (pixel.y + gesso.region.y) / gesso.region.w : pixel.y / gesso.size.y;
    vec3 light = mix(top, bottom, clamp(down, 0.0, 1.0));
    if (has_environment) {
        vec3 ray = vec3((pixel * gesso.lens.xy + gesso.lens.zw) * gesso.perspective, -1.0);
        ray = normalize(ray * mat3(gesso.view_from_render));
        vec2 size = vec2(textureSize(environment, 0));
        float azimuth = atan(ray.z, ray.x) + rotation;
        float polar_angle = atan(length(ray.xz), ray.y);
        vec2 uv = vec2(azimuth / (2.0 * GESSO_PI) + 0.5, polar_angle / GESSO_PI);
        uv.y = clamp(uv.y, 0.5 / size.y, 1.0 - 0.5 / size.y);  // The image repeats, but must not across a pole.
        light *= textureLod(environment, uv, 0.0).rgb;
    }
    color = vec4(min(light, MAX_HALF), 1.0) * (by_share ? texelFetch(prepass, ivec2(pixel), 0).y : 1.0);
}
