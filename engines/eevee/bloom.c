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
                                       {"extent", GESSO_VEC2},
                                       {"share", GESSO_VEC2},
                                       {"bloom", GESSO_FLOAT},
                                       {"bloom_threshold", GESSO_FLOAT},
                                       {0}},
};

typedef struct {
    int32_t stage;
    gesso_texture source;
    float extent[2]; /* For shrinking: the picture's size in the source's texels. */
    float share[2];  /* For growing: what multiplies the result, and how much of what is there makes way for it. */
} step;

/* Into what is bound. */
static void draw_step(bloom *self, const context *ctx, step given)
{
    if (!self->ready)
        *self = (bloom){true, ctx->drw->create_shader(ctx->frame, &shader)};
    ctx->drw->draw_fullscreen(ctx->frame, self->shader, given.stage == GROW ? GESSO_BLEND_OVER : 0,
                              GESSO_INPUTS({"stage", GESSO_INT, &given.stage}, {"source", .texture = given.source},
                                           {"extent", GESSO_VEC2, given.extent}, {"share", GESSO_VEC2, given.share}));
}

static gesso_texture draw_level(bloom *self, const context *ctx, uint32_t framebuffer, step given)
{
    ctx->drw->bind_framebuffer(ctx->frame, framebuffer, 0);
    draw_step(self, ctx, given);
    ctx->drw->unbind_framebuffer(ctx->frame);
    return ctx->drw->attachment(ctx->frame, framebuffer, 0);
}

void bloom_copy(bloom *self, const context *ctx, gesso_texture sharp)
{
    draw_step(self, ctx, (step){COPY, sharp});
}

/*
 * Shrinking to a level and growing back blurs with a deviation of about one of its texels, and the widest blur's is
 * half the radius. That falls between two levels, so those at both ends count in part. The first stands in for any
 * blurs that are narrower than it.
 */
void bloom_add(bloom *self, const context *ctx, uint32_t framebuffers, gesso_texture sharp)
{
    const gesso_frame_info *info = ctx->drw->info(ctx->frame);
    float radius = (float)(context_param(ctx, "bloom_radius") * info->frame_size[1]),
          widest = clamp(log2f(radius / 4), 0, BLOOM_LEVELS - 1);
    uint32_t top = (uint32_t)ceilf(widest);
    gesso_texture light = sharp;
    for (uint32_t level = 0; level <= top; level++) {
        float side = (float)(1U << level);
        light = draw_level(
            self, ctx, framebuffers + level,
            (step){level ? SHRINK : THRESHOLD, light, {(float)info->width / side, (float)info->height / side}});
    }
    for (uint32_t level = top; level-- > 0;) {
        float wider = least(widest - (float)level, BLURS), share = wider / (level ? least(wider + 1, BLURS) : BLURS);
        light = draw_level(self, ctx, framebuffers + level, (step){GROW, light, .share = {share, share}});
    }
    draw_step(self, ctx, (step){GROW, light, .share = {1, 0}});
}
