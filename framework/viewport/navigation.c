/*
 * Turns drags and zooms into moves of the orbit camera or, for an image, of its place in the window. It also steps
 * through frames.
 */
#include "framework/viewport/state.h"

#define MAX_IMAGE_ZOOM 256.0 /* In and out. */

/* Limits of the camera's distance. The relative one keeps its position and target apart when they are printed. */
#define MIN_DISTANCE 1e-6
#define MIN_RELATIVE_DISTANCE 1e-8
#define MAX_DISTANCE 1e11

#define TURN_PER_PIXEL 0.007 /* In radians. */

static bool is_image(const viewport *self)
{
    return self->info && !self->info->engine;
}

orbit *navigate_take_camera(viewport *self)
{
    if (!self->snapshot.picture || is_image(self))
        return NULL;
    if (!self->uses_orbit)
        self->orbit = orbit_from(&self->snapshot.camera, &self->snapshot.bounds);
    self->uses_orbit = true;
    return &self->orbit;
}

void navigate_commit(viewport *self)
{
    g_free(self->request.picture.camera);
    self->request.picture.camera = self->uses_orbit ? orbit_yaml(&self->orbit, &self->snapshot.bounds) : NULL;
    viewport_redraw(self);
}

placement navigate_placement(const viewport *self)
{
    const layered_image *picture = self->snapshot.picture;
    double width = picture ? picture->color->width : 1;
    double height = picture ? picture->color->height : 1;
    if (!is_image(self))
        return (placement){0, 0, {self->shape.width / width, self->shape.height / height}};
    if (!self->fitted)
        return self->placement;
    double aspect = picture && picture->pixel_aspect > 0 ? picture->pixel_aspect : 1;
    double zoom = MIN(self->shape.width / (width * aspect), self->shape.height / height);
    if (zoom > 1)
        zoom = floor(zoom); /* A whole factor keeps all pixels the same size. */
    return (placement){floor((self->shape.width - width * aspect * zoom) / 2),
                       floor((self->shape.height - height * zoom) / 2),
                       {zoom * aspect, zoom}};
}

/* Stops fitting the image to the window, and returns its placement for the caller to change. */
static placement *move_image(viewport *self)
{
    self->placement = navigate_placement(self);
    self->fitted = false;
    self->is_presented = false;
    return &self->placement;
}

void navigate_pan(viewport *self, double across, double down)
{
    if (is_image(self)) {
        placement *place = move_image(self);
        place->x += across;
        place->y += down;
    } else if (navigate_take_camera(self)) {
        orbit_pan(&self->orbit, -across / self->shape.height, down / self->shape.height);
        navigate_commit(self);
    }
}

void navigate_turn(viewport *self, double across, double down)
{
    if (!navigate_take_camera(self)) {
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
        factor = CLAMP(place->zoom[1] * factor, 1 / MAX_IMAGE_ZOOM, MAX_IMAGE_ZOOM) / place->zoom[1];
        *place = (placement){self->pointer[0] + (place->x - self->pointer[0]) * factor,
                             self->pointer[1] + (place->y - self->pointer[1]) * factor,
                             {place->zoom[0] * factor, place->zoom[1] * factor}};
    } else if (navigate_take_camera(self)) {
        double nearest = MIN_DISTANCE + MIN_RELATIVE_DISTANCE * vec3_length(self->orbit.pose.origin);
        self->orbit.distance = CLAMP(self->orbit.distance / factor, nearest, MAX_DISTANCE);
        navigate_commit(self);
    }
}

void navigate_frame(viewport *self, const box *bounds)
{
    self->fitted = true;
    self->is_presented = false;
    if (navigate_take_camera(self)) {
        orbit_frame(&self->orbit, bounds, (double)self->shape.width / self->shape.height);
        navigate_commit(self);
    }
}

void navigate_to_frame(viewport *self, int64_t index)
{
    int64_t count = self->info ? self->info->frames->len : 1;
    unsigned wrapped = (unsigned)((index % count + count) % count);
    if (wrapped == self->request.picture.index)
        return;
    self->request.picture.index = wrapped;
    viewport_redraw(self);
}
