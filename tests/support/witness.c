#include "tests/support/witness.h"

testimony witnessed;
const gesso_film *witness_film;

static const gesso_scene *scene_table;
static void (*script)(gesso_frame *frame);

static const char *create(void *instance G_GNUC_UNUSED, const gesso_host *host, void *user G_GNUC_UNUSED)
{
    drw = host->table(host, GESSO_DRW, GESSO_DRW_VERSION);
    scene_table = host->table(host, GESSO_SCENE, GESSO_SCENE_VERSION);
    witness_film = host->table(host, GESSO_FILM, GESSO_FILM_VERSION);
    return NULL;
}

static void record(void *instance G_GNUC_UNUSED, gesso_frame *frame)
{
    witnessed = (testimony){*drw->info(frame), *scene_table->info(frame)};
    scene_table->bounds(frame, witnessed.bounds);
    for (uint32_t i = 0; i < MOST_WITNESSED; i++) {
        scene_table->light(frame, i, &witnessed.lights[i]);
        scene_table->light_step(frame, 0, i, &witnessed.steps[i]);
        scene_table->instance(frame, i, &witnessed.instances[i]);
        gesso_hit hit = {.instance = i, .direction = {0, -1, 0}};
        scene_table->points(frame, &hit, 1, GESSO_WHOLE_MATERIAL, NULL, &witnessed.materials[i]);
    }
    if (script)
        script(frame);
}

const char *witness(uint32_t understands, void (*deliver)(gesso_frame *frame))
{
    script = deliver;
    return puppet((gesso_engine){.flags = GESSO_ENGINE_SCENE | GESSO_ENGINE_MATERIALS,
                                 .understands = understands,
                                 .create = create,
                                 .view_draw = record},
                  NULL);
}

const gesso_instance *witnessed_object(int node)
{
    uint32_t index = 0;
    while (index < witnessed.scene.instance_count && witnessed.instances[index].object != (uint32_t)node)
        index++;
    REQUIRE(index < witnessed.scene.instance_count, "node %d has no instance", node);
    return &witnessed.instances[index];
}
