// The ramp's position is the share of the lights' irradiance that arrives, so their units don't matter. A scene without
// lights gets one from the upper left.

void surface(gesso_surface s)
{
    float arriving = 0.0, possible = 0.0;
    for (int i = 0; i < gesso_light_count(); i++) {
        gesso_light light = gesso_light_at(i, s.position, s.face_normal);
        float strength = light.color.r + light.color.g + light.color.b;
        arriving += strength * light.shadow * max(dot(s.normal, light.direction), 0.0);
        possible += strength;
    }
    float lit = gesso_light_count() > 0 ? arriving / max(possible, 1e-20) : dot(s.normal, vec3(-0.4, 0.7, 0.6));
    float is_rim = step(dot(s.normal, s.to_eye), 0.3) * step(0.1, lit) * step(1e-4, length(s.dx.normal + s.dy.normal));
    color = vec4(gesso_evaluate(s).base_color * gesso_ramp(tones, lit) + rim * is_rim, 1.0);
}
