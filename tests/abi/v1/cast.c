/* Likewise for `view_draw`. It takes the first instance for a rectangle in the plane z = 0, seen along -z. */
#include <gesso/drw.h>
#include <gesso/film.h>
#include <gesso/tools.h>
#include <math.h>

typedef struct {
    const gesso_drw *drw;
    const gesso_film *film;
    const gesso_scene *scene;
    const gesso_tools *tools;

    gesso_frame *frame;
    gesso_instance card;
    gesso_samples lit;
} cast;

static const gesso_hit hit = {0, 0, {0.25F, 0.25F}, {0, 0, -1}};

static void fill_rows(void *user, size_t first, size_t end)
{
    const cast *self = user;
    for (uint32_t y = (uint32_t)first; y < end && !self->film->is_cancelled(self->frame); y++) {
        for (uint32_t x = 0; x < self->drw->info(self->frame)->width; x++) {
            gesso_ray ray;
            self->film->ray(self->frame, x, y, &(gesso_ray_choice){{0.5F, 0.5F}, {0.5F, 0.5F}, 0.5F}, &ray);
            bool inside = fabsf(ray.origin[0]) < self->card.extent[0] && fabsf(ray.origin[1]) < self->card.extent[1];
            self->film->add(self->frame, x, y, inside ? &self->lit : &(gesso_samples){1});
            if (inside) {
                self->film->add_matte(self->frame, x, y, 0, 1);
                self->film->set_surface(self->frame, x, y, (float)self->drw->info(self->frame)->origin[2], &hit);
            }
        }
    }
}

/* The colour is the material's times the world's and the first light's. The pass has facts about the mesh. */
static void view_draw(void *instance, gesso_frame *frame)
{
    cast *self = instance;
    const gesso_scene *scene = self->scene;
    gesso_world world;
    gesso_light light;
    gesso_mesh mesh;
    gesso_step step;
    gesso_point point;
    gesso_material material;
    if (!scene->world(frame, &world) || !scene->light(frame, 0, &light) || !scene->instance(frame, 0, &self->card) ||
        !scene->mesh(frame, self->card.mesh, &mesh) || !scene->step(frame, 0, 0, &step) ||
        !scene->points(frame, &hit, 1, GESSO_WHOLE_MATERIAL, &point, &material)) {
        self->drw->fail(frame, "the scene lacks something");
        return;
    }
    float facts[4] = {(float)mesh.triangle_count, point.area, (float)step.transform[2][2]};
    self->frame = frame;
    self->lit = (gesso_samples){1, {[3] = material.alpha}, facts};
    for (int c = 0; c < 3; c++)
        self->lit.color[c] = material.base_color[c] * world.color[c] * world.pixels[c] * light.color[c];
    self->tools->parallel_for(self->drw->info(frame)->height, 8, fill_rows, self);
}

static const char *create(void *instance, const gesso_host *host, void *user)
{
    (void)user;
    cast *self = instance;
    *self = (cast){host->table(host, GESSO_DRW, GESSO_DRW_VERSION), host->table(host, GESSO_FILM, GESSO_FILM_VERSION),
                   host->table(host, GESSO_SCENE, GESSO_SCENE_VERSION),
                   host->table(host, GESSO_TOOLS, GESSO_TOOLS_VERSION)};
    return self->drw && self->film && self->scene && self->tools ? NULL : "a table of version 1 is gone";
}

const gesso_engine *gesso_engine_entry(const gesso_host *host, const gesso_manifest *manifest)
{
    static const gesso_pass_desc passes[] = {{"facts", .channels = "XYZ"}, {0}};
    static const gesso_engine engine = {GESSO_ABI_VERSION,
                                        "cast",
                                        GESSO_ENGINE_SCENE | GESSO_ENGINE_MATERIALS,
                                        .passes = passes,
                                        .instance_size = sizeof(cast),
                                        .create = create,
                                        .view_draw = view_draw};
    (void)host, (void)manifest;
    return &engine;
}
