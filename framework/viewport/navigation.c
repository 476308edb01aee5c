/* Moves through the scene, over an image, and through time. */
#include "framework/viewport/state.h"

#define TURN_PER_PIXEL 0.007 /* In radians. */

static bool is_image(const viewport *self)
{
    return self->facts && !self->facts->engine;
}

orbit *navigate_steer(viewport *self)
{
    if (!self->still.picture || is_image(self))
        return NULL;
    if (!self->steered)
        self->orbit = orbit_from(&self->still.camera, &self->still.bounds);
    self->steered = true;
    return &self->orbit;
}

void navigate_commit(viewport *self)
{
    g_free(self->wish.picture.camera);
    self->wish.picture.camera = self->steered ? orbit_yaml(&self->orbit, &self->still.bounds) : NULL;
    viewport_redraw(self);
}

placement navigate_placement(const viewport *self)
{
    const layered_image *picture = self->still.picture;
    double width = picture ? picture->color->width : 1, height = picture ? picture->color->height : 1;
    if (!is_image(self))
        return (placement){0, 0, {self->shape.width / width, self->shape.height / height}};
    if (!self->fitted)
        return self->placement;
    double aspect = picture && picture->pixel_aspect > 0 ? picture->pixel_aspect : 1,
           zoom = MIN(self->shape.width / (width * aspect), self->shape.height / height);
    zoom = zoom > 1 ? floor(zoom) : zoom;
    return (placement){floor((self->shape.width - width * aspect * zoom) / 2),
                       floor((self->shape.height - height * zoom) / 2),
                       {zoom * aspect, zoom}};
}

static placement *move_image(viewport *self)
{
    self->placement = navigate_placement(self);
    self->fitted = self->is_shown = false;
    return &self->placement;
}

void navigate_pan(viewport *self, double across, double down)
{
    if (is_image(self)) {
        placement *place = move_image(self);
        place->x += across, place->y += down;
    } else if (navigate_steer(self)) {
        orbit_pan(&self->orbit, -across / self->shape.height, down / self->shape.height);
        navigate_commit(self);
    }
}

void navigate_turn(viewport *self, double across, double down)
{
    if (!navigate_steer(self)) {
        navigate_pan(self, across, down);
        return;
    }
    orbit_turn(&self->orbit, -across * TURN_PER_PIXEL / self->shape.scale, down * TURN_PER_PIXEL / self->shape.scale);
    navigate_commit(self);
}

/* An image keeps the point under the pointer in its place. */
void navigate_zoom(viewport *self, double factor)
{
    if (is_image(self)) {
        placement *place = move_image(self);
        factor = CLAMP(place->zoom[1] * factor, 1.0 / 256, 256) / place->zoom[1];
        *place = (placement){self->pointer[0] + (place->x - self->pointer[0]) * factor,
                             self->pointer[1] + (place->y - self->pointer[1]) * factor,
                             {place->zoom[0] * factor, place->zoom[1] * factor}};
    } else if (navigate_steer(self)) {
        self->orbit.distance =
            CLAMP(self->orbit.distance / factor, 1e-6 + 1e-8 * vec3_length(self->orbit.pose.origin), 1e11);
        navigate_commit(self);
    }
}

void navigate_frame(viewport *self, const box *bounds)
{
    self->fitted = true;
    self->is_shown = false;
    if (navigate_steer(self)) {
        orbit_frame(&self->orbit, bounds, (double)self->shape.width / self->shape.height);
        navigate_commit(self);
    }
}

void navigate_to_frame(viewport *self, int64_t index)
{
    int64_t count = self->facts ? self->facts->frames->len : 1;
    unsigned wrapped = (unsigned)((index % count + count) % count);
    if (wrapped == self->wish.picture.index)
        return;
    self->wish.picture.index = wrapped;
    viewport_redraw(self);
}
