/* The host's profile keys. Each field here is the key of the same name. */
#ifndef PROFILE_KEYS_H
#define PROFILE_KEYS_H

#include "framework/profile/pass_set.h"
#include "framework/profile/setting.h"

#define LEAST_FPS 0.001
#define MOST_FPS 100000

/* The bits of `overlays`. The last two stand for all of a mode's pass. */
enum {
    OVERLAY_WIRE = 1 << 0,
    OVERLAY_GRID = 1 << 1,
    OVERLAY_AXES = 1 << 2,
    OVERLAY_OUTLINE = 1 << 3,
    OVERLAY_BOUNDS = 1 << 4,
    OVERLAY_CAMERAS = 1 << 5,
    OVERLAY_LIGHTS = 1 << 6,
    OVERLAY_BONES = 1 << 7,
    OVERLAY_ORIGINS = 1 << 8,
    OVERLAY_EDGES = 1 << 9,
    OVERLAY_NORMALS = 1 << 10,
    OVERLAY_FACE_DOTS = 1 << 11,
    OVERLAY_VERTICES = 1 << 12,
    OVERLAY_INFO = 1 << 13,
    OVERLAY_OBJECT = 1 << 14,
    OVERLAY_EDIT = 1 << 15,
    OVERLAYS_OF_OBJECT_MODE = OVERLAY_EDGES - OVERLAY_GRID,
    OVERLAYS_OF_EDIT_MODE = OVERLAY_INFO - OVERLAY_EDGES,
};
extern const char *const overlay_names[];

/* Adds the passes from which these overlays are drawn. */
static inline void add_overlay_passes(pass_set *passes, uint32_t overlays)
{
    if (overlays & ~(uint32_t)OVERLAY_INFO)
        pass_set_add(passes, pass_names[PASS_DEPTH]);
    if (overlays & OVERLAY_OUTLINE)
        pass_set_add(passes, pass_names[PASS_CRYPTO_OBJECT]);
}

enum { FIT_ANIMATION, FIT_FRAME };
enum { VISIBILITY_AUTO, VISIBILITY_DEVICE };
enum { FRAME_FIRST, FRAME_MIDDLE, FRAME_LAST };
enum { ANNOTATE_OBJECTS, ANNOTATE_ASSETS };
enum { SRGB_AUTO, SRGB_SHADER };

typedef struct {
    setting rgb, red, green, blue;
} curve_keys;

typedef struct {
    setting engine, effects;
    struct {
        setting size, samples, transparent, transparent_glass, passes, fps, first_frame, shutter, motion_steps, crop,
            overscan, line_width, point_size, threads, cache_size, texture_size, denoise, annotations;
    } render;
    struct {
        setting name, animation, loop, variant, add, roots, confine, up, unit;
        struct {
            setting variants, purposes, mask, subdivision;
        } usd;
    } scene;
    struct {
        setting name, automatic, azimuth, elevation, margin, fit, position, target, up, fov, orthographic, height, clip,
            turntable, turn, f_stop, focus_distance, intrinsics, focal_length, sensor_height, keys;
    } camera;
    struct {
        setting cameras, around, variants;
    } views;
    struct {
        setting color, hdri, studio, strength, rotation, visible, blur;
    } world;
    struct {
        setting show, color, roughness;
    } ground;
    struct {
        setting scale, edit, add;
    } lights;
    struct {
        setting top, bottom, color;
    } background;
    struct {
        setting ranks, manifest;
    } cryptomatte;
    struct {
        setting view, exposure, gamma, output_profile, proof, intent, black_point, gamut_warning, gamut_color, inputs;
        curve_keys curves;
        struct {
            setting config, display, look, display_profile;
        } ocio;
        struct {
            setting enabled, materials, file_output, display;
        } manage;
    } color;
    struct {
        setting depth, dither, quality, exr_type, exr_compression, exr_space, backdrop, metadata, size, frame, overlays,
            sound;
    } output;
    struct {
        setting size, scale, filter, layer;
    } convert;
    struct {
        setting backend, index, visibility, srgb, tile_size;
    } device;
    struct {
        setting text, font, scale, wire_color;
    } overlay;
    struct {
        setting size, monitor_profile, panel;
    } viewport;
    setting overlays, engines, layers, materials, objects, collections, graphs, outputs;
} profile_keys;

/* The inputs of the principled surface, which a rule under `materials` may set. */
typedef struct {
    setting base_color, metallic, roughness, normal, occlusion, emission, ior, specular, specular_color, clearcoat,
        clearcoat_roughness, clearcoat_normal, sheen_color, sheen_roughness, transmission, thickness, attenuation_color,
        attenuation_distance, alpha;
    setting anisotropy, anisotropy_rotation, iridescence, iridescence_ior, iridescence_thickness, dispersion,
        diffuse_transmission, diffuse_transmission_color;
} surface_keys;

/* The keys of an entry under `layers`, `materials` or `objects`. */
typedef struct {
    setting objects, hide, holdout, catcher, camera, shadow, wire, selected, graph, engines;
    surface_keys surface;
} rule_keys;

/* The keys of an entry under `lights.add` or `lights.edit`. */
typedef struct {
    setting type, position, target, direction, up, color, intensity, range, cone, size, dimensions, shadow;
    setting temperature, group, objects, exclude;
} light_keys;

/* The keys of an entry under `scene.add`. */
typedef struct {
    setting file, position, rotation, scale, animation, offset, loop;
} part_keys;

/* Each ends with an empty element. A rule's key is valid in the scopes that it lists. */
extern const setting_spec profile_key_specs[];
extern const setting_spec rule_key_specs[];
extern const setting_spec light_key_specs[];
extern const setting_spec part_key_specs[];

#endif
