/*
 * The overlays that show the scene, such as the grid, wireframes and lights. They are drawn on the CPU, from the
 * prepared scene and a picture's depth and mattes, so they are the same for every engine.
 */
#ifndef OVERLAY_OVERLAYS_H
#define OVERLAY_OVERLAYS_H

#include "framework/overlay/pen.h"
#include "framework/overlay/text.h"
#include "framework/prepare/prepared.h"

typedef struct {
    const overlay_buffer *buffer;
    font *font; /* Needed only for OVERLAY_AXES. */
    const prepared_scene *prepared;
    const layered_image *picture;
    drw_view view; /* In the world. */
    uint32_t overlays;
    GHashTable *selection; /* The objects' matte ids, or NULL for those that the profile selects. */
} overlay_request;

void overlays_draw(const overlay_request *request);

/* For the other files here. -------------------------------------------------------------------------------------- */

#define OVERLAY_ACCENT 0xFFA028FFU

typedef struct {
    overlay_request given;
    pen pen;                /* Depth-tested, and a pixel wide. */
    bool *wired, *selected; /* For each node. */
} overlay_scene;

/* meshes.c */
void overlay_wire(const overlay_scene *self);
void overlay_edges(const overlay_scene *self);
void overlay_normals(const overlay_scene *self);
void overlay_face_dots(const overlay_scene *self);
void overlay_vertices(const overlay_scene *self);

/* grid.c */
void overlay_grid(const overlay_scene *self);
void overlay_axes(const overlay_scene *self);
void overlay_gizmo(const overlay_scene *self);

/* outline.c */
void overlay_outline(const overlay_scene *self);

/* objects.c */
void overlay_bounds(const overlay_scene *self);
void overlay_cameras(const overlay_scene *self);
void overlay_lights(const overlay_scene *self);
void overlay_bones(const overlay_scene *self);
void overlay_origins(const overlay_scene *self);

#endif
