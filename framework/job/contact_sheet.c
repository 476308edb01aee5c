#include "framework/job/contact_sheet.h"

#include "base/parallel.h"
#include "framework/overlay/text.h"
#include "framework/profile/display.h"
#include "imbuf/overlay.h"
#include "imbuf/resample.h"

#include <math.h>
#include <string.h>

enum { MAX_CELLS = 16384 };

/* In pixels. Cells shrink within their limits to keep the sheet near its preferred side. */
enum { LARGEST_CELL = 256, SMALLEST_CELL = 64, PREFERRED_SIDE = 8192, GAP = 6, LABEL_HEIGHT = 18, TEXT_SIZE = 11 };

/* Linear greys: between the cells, and behind a transparent picture. */
#define SHEET_GREY 0.012F
#define CELL_GREY 0.05F

#define LABEL_COLOR 0xD0D0D0FFU
#define FAILURE_COLOR 0xFF6050FFU

typedef struct {
    const contact_sheet_desc *desc;
    size_t step, count; /* From cell to cell, in the plan's pictures. */
    int columns, width, height;
    imbuf *pixels;
    bool *shown; /* For each cell, whether its file could be read. */
} layout;

/* A job with one input and one view shows every frame. Any other shows the first frame of each input and view. */
static size_t step_of(const plan *work)
{
    return work->inputs->len > 1 || work->views->len > 1 ? work->frames->len : 1;
}

bool contact_sheet_check(const contact_sheet_desc *desc, GError **error)
{
    if (!desc->shown)
        return FAIL(error, GESSO_ERROR_USAGE, "%s: a contact sheet needs an output that is no movie", desc->path);
    if (plan_count(desc->work) / step_of(desc->work) > MAX_CELLS)
        return FAIL(error, GESSO_ERROR_LIMIT, "%s: a contact sheet holds at most %d pictures", desc->path, MAX_CELLS);
    return image_file_abilities(desc->path, &(unsigned){0}, error);
}

static rect cell_at(const layout *self, size_t index)
{
    int x = GAP + (int)index % self->columns * (self->width + GAP);
    int y = GAP + (int)index / self->columns * (self->height + LABEL_HEIGHT + GAP);
    return (rect){x, y, x + self->width, y + self->height};
}

static imbuf *read_thumbnail(const layout *self, plan_item item)
{
    const contact_sheet_desc *desc = self->desc;
    g_autofree char *path = plan_path(desc->work, desc->shown->pattern, item);
    g_autoptr(layered_image) image =
        g_hash_table_contains(desc->failed, path) ? NULL : image_file_read(path, &(image_read_options){0}, NULL);
    g_autoptr(imbuf_access) light =
        image ? imbuf_access_new(image->color, &desc->settings->spaces.working, NULL) : NULL;
    if (!light)
        return NULL;
    double scale = MIN((double)self->width / image->color->width, (double)self->height / image->color->height);
    return imbuf_resize(light, MAX(lround(scale * image->color->width), 1),
                        MAX(lround(scale * image->color->height), 1), IMBUF_TRIANGLE, NULL);
}

static void fill_cells(void *data, size_t first, size_t end)
{
    const layout *self = data;
    for (size_t i = first; i < end; i++) {
        g_autoptr(imbuf) small = read_thumbnail(self, plan_at(self->desc->work, i * self->step));
        rect cell = cell_at(self, i);
        self->shown[i] = small != NULL;
        for (int y = 0; small && y < small->height; y++) {
            const float *from = imbuf_row(small, y);
            float *to = (float *)imbuf_row(self->pixels, cell.y0 + (self->height - small->height) / 2 + y) +
                        4 * (size_t)(cell.x0 + (self->width - small->width) / 2);
            for (int n = 0; n < 4 * small->width; n++)
                to[n] = n % 4 == 3 ? 1 : from[n] + (1 - from[n | 3]) * CELL_GREY;
        }
    }
}

/* A label that is too long for its cell loses its beginning. */
static void mark_label(const layout *self, font *label_font, const overlay_buffer *over, size_t index)
{
    const plan *work = self->desc->work;
    plan_item item = plan_at(work, index * self->step);
    rect cell = cell_at(self, index);
    bool has_views = work->views->len > 1;
    const char *variant = work->variants->pdata[item.input];
    g_autofree char *input = g_strjoin(" ", work->paths->pdata[item.input], variant, NULL);
    g_autofree char *name = self->step < work->frames->len
                                ? g_strdup_printf("%d", plan_frame_of(work, item))
                                : g_strconcat(input, has_views ? " " : NULL, plan_view_of(work, item)->name, NULL);
    g_autofree char *valid = g_strdelimit(g_utf8_make_valid(name, -1), "\n", ' ');
    text_place place = {TEXT_SIZE, (cell.x0 + cell.x1) / 2, cell.y1 + LABEL_HEIGHT / 2 + 1, 0.5, 0.5};
    const char *label = valid;
    while (*label && rect_width(text_box(label_font, over, label, place)) > self->width)
        label = g_utf8_next_char(label);
    text_mark(label_font, over, label, place);
}

static bool add_labels(const layout *self, layered_image *image, GError **error)
{
    g_autoptr(font) label_font = font_new(self->desc->settings->keys.overlay.font.text, error);
    g_autoptr(overlay_buffer) over = label_font ? overlay_buffer_new(image->region, image->frame, 1, error) : NULL;
    if (!over)
        return false;
    for (size_t i = 0; i < self->count; i++)
        mark_label(self, label_font, over, i);
    overlay_paint(over, LABEL_COLOR);
    for (size_t i = 0; i < self->count; i++) {
        rect cell = cell_at(self, i);
        if (!self->shown[i])
            text_mark(label_font, over, "failed",
                      (text_place){1.3 * TEXT_SIZE, (cell.x0 + cell.x1) / 2, (cell.y0 + cell.y1) / 2, 0.5, 0.5});
    }
    overlay_paint(over, FAILURE_COLOR);
    return layered_add(image, OVERLAY_LAYER, overlay_channels, g_steal_pointer(&over->pixels));
}

static void lay_out(layout *self)
{
    const double *size = self->desc->settings->keys.render.size.numbers;
    const double longer = MAX(size[0], size[1]);
    self->step = step_of(self->desc->work);
    self->count = plan_count(self->desc->work) / self->step;
    self->columns = (int)ceil(sqrt((double)self->count));
    int side = CLAMP(PREFERRED_SIDE / self->columns, SMALLEST_CELL, LARGEST_CELL);
    self->width = MAX((int)(side * size[0] / longer), SMALLEST_CELL);
    self->height = MAX((int)(side * size[1] / longer), LABEL_HEIGHT);
}

/* Thumbnails of display images already have the view transform. Those of linear images get it here. */
bool contact_sheet_write(const contact_sheet_desc *desc, GError **error)
{
    layout self = {desc};
    lay_out(&self);
    g_autoptr(layered_image) image = layered_new();
    self.pixels = imbuf_new(GAP + self.columns * (self.width + GAP),
                            cell_at(&self, self.count - 1).y1 + LABEL_HEIGHT + GAP, 4, IMBUF_FLOAT, error);
    if (!layered_set_color(image, self.pixels))
        return false;
    for (size_t i = 0; i < 4 * (size_t)self.pixels->width * (size_t)self.pixels->height; i++)
        ((float *)self.pixels->pixels)[i] = i % 4 == 3 ? 1 : SHEET_GREY;
    g_autofree bool *shown = g_new0(bool, self.count);
    self.shown = shown;
    parallel_for(self.count, 1, fill_cells, &self);

    profile_keys keys = settings_for_output(desc->settings, desc->path);
    g_autoptr(destination) target = destination_from_keys(
        desc->settings, desc->shown->abilities & IMAGE_LIGHT ? keys : display_ungraded(&keys), desc->path, error);
    return target && add_labels(&self, image, error) && image_file_write(desc->path, image, &target->options, error);
}
