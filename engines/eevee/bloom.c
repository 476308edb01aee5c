#include "engines/eevee/bloom.h"

GESSO_EMBED(bloom_glsl, "engines/eevee/bloom.glsl");

enum { BLURS = 5 };
enum { COPY, THRESHOLD, SHRINK, GROW }; /* The stages of the shader. */

static const gesso_shader_desc shader = {
    .name = "bloom",
    .kind = GESSO_SHADER_FULLSCREEN,
    .fragment = &bloom_glsl,
    .inputs = (const gesso_variable[]){{"stage", GESSO_INT, GESSO_CONSTANT},
                                       {"source", GESSO_IMAGE},
                                       {"share", GESSO_VEC2},
                                       {"bloom", GESSO_FLOAT},
                                       {"bloom_threshold", GESSO_FLOAT},
                                       {0}},
};

/* GROW adds `added` times its result to what is there, after taking away `removed` of that. */
static void draw_stage(bloom *self, const context *ctx, int32_t stage, gesso_texture source, float added, float removed)
{
    if (!self->ready)
        *self = (bloom){true, ctx->drw->create_shader(ctx->frame, &shader)};
    ctx->drw->draw_fullscreen(ctx->frame, self->shader, stage == GROW ? GESSO_BLEND_OVER : 0,
                              GESSO_INPUTS({"stage", GESSO_INT, &stage}, {"source", .texture = source},
                                           {"share", GESSO_VEC2, (const float[]){added, removed}}));
}

static gesso_texture draw_level(bloom *self, const context *ctx, uint32_t framebuffer, int32_t stage,
                                gesso_texture source, float share)
{
    ctx->drw->bind_framebuffer(ctx->frame, framebuffer, 0);
    draw_stage(self, ctx, stage, source, share, share);
    ctx->drw->unbind_framebuffer(ctx->frame);
    return ctx->drw->attachment(ctx->frame, framebuffer, 0);
}

void bloom_copy(bloom *self, const context *ctx, gesso_texture sharp)
{
    draw_stage(self, ctx, COPY, sharp, 1, 1);
}

/*
 * Shrinking to a level and growing back blurs with a deviation of about one of its texels, and the widest blur's is
 * half the radius. That falls between two levels, so those at both ends count in part. The first stands in for any
 * blurs that are narrower than it.
 */
void bloom_add(bloom *self, const context *ctx, uint32_t framebuffers, gesso_texture sharp)
{
    float radius = (float)(context_param(ctx, "bloom_radius") * ctx->drw->info(ctx->frame)->frame_size[1]),
          widest = clamp(log2f(radius / 4), 0, BLOOM_LEVELS - 1);
    uint32_t top = (uint32_t)ceilf(widest);
    gesso_texture light = sharp;
    for (uint32_t level = 0; level <= top; level++)
        light = draw_level(self, ctx, framebuffers + level, level ? SHRINK : THRESHOLD, light, 1);
    for (uint32_t level = top; level-- > 0;) {
        float wider = least(widest - (float)level, BLURS);
        light =
            draw_level(self, ctx, framebuffers + level, GROW, light, wider / (level ? least(wider + 1, BLURS) : BLURS));
    }
    draw_stage(self, ctx, GROW, light, 1, 0);
}
