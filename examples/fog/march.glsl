// Marches from the camera to the base's surface, and gives the fog before it as a premultiplied colour. Each of 3 x 3
// pixels samples another place in its steps, and compose.glsl averages those.

float henyey_greenstein(float cosine)
{
    float g = anisotropy;
    return (1.0 - g * g) / (4.0 * GESSO_PI * pow(1.0 + g * g - 2.0 * g * cosine, 1.5));
}

void main()
{
    const int STEPS = 12;
    vec2 pixel = gl_FragCoord.xy;
    mat3 render_from_view = transpose(mat3(gesso.view_from_render));
    vec3 start = render_from_view * gesso_view_position(pixel, 0.0);
    vec3 ray = render_from_view * gesso_view_position(pixel, 1.0) - start;
    float stride = min(texelFetch(depths, ivec2(pixel), 0).x * length(ray), extent) / float(STEPS);
    ray = normalize(ray);
    float offset = (dot(mod(floor(pixel + gesso.region.xy), 3.0), vec2(3.0, 1.0)) + 0.5) / 9.0;

    color = vec4(0.0);
    for (int i = 0; i < STEPS; i++) {
        vec3 position = start + ray * stride * (float(i) + offset);
        float extinction = density * exp(min((level - gesso.origin.y - position.y) / height, 20.0));
        vec3 radiance = gesso_ambient();
        for (int n = 0; n < gesso_light_count(); n++) {
            gesso_light light = gesso_light_at(n, position, vec3(0.0));
            radiance += light.color * light.shadow * henyey_greenstein(dot(ray, light.direction));
        }
        color += (1.0 - color.a) * (1.0 - exp(-extinction * stride)) * vec4(albedo * radiance, 1.0);
    }
}
