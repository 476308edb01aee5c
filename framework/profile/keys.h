/* The host's profile keys. Each field here is the key of the same name. */
#ifndef PROFILE_KEYS_H
#define PROFILE_KEYS_H

#include "framework/profile/setting.h"

/* The host's passes. An engine's come after them. */
enum {
    PASS_CRYPTO_OBJECT,
    PASS_CRYPTO_MATERIAL,
    PASS_CRYPTO_ASSET,
    PASS_DEPTH,
    PASS_DISTANCE,
    PASS_NORMAL,
    PASS_CAMERA_NORMAL,
    PASS_POSITION,
    PASS_UV,
    PASS_MOTION,
    PASS_OBJECT_INDEX,
    HOST_PASSES
};
extern const char *const pass_names[HOST_PASSES + 1];

enum { FIT_ANIMATION, FIT_FRAME };
enum { VISIBILITY_AUTO, VISIBILITY_DEVICE };
enum { SRGB_AUTO, SRGB_SHADER };

typedef struct {
    setting rgb, red, green, blue;
} curve_keys;

typedef struct {
    setting engine;
    struct {
        setting size, samples, transparent, passes, fps, first_frame, crop, overscan, line_width, point_size;
    } render;
    struct {
        setting name, animation, variant;
    } scene;
    struct {
        setting name, automatic, azimuth, elevation, margin, fit, position, target, up, fov, orthographic, height, clip,
            turntable, f_stop, focus_distance, intrinsics;
    } camera;
    struct {
        setting color, hdri, studio, strength, rotation;
    } world;
    struct {
        setting scale, edit, add;
    } lights;
    struct {
        setting top, bottom;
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
        setting depth, dither, quality, exr_type, exr_compression, metadata;
    } output;
    struct {
        setting size, scale, filter, layer;
    } convert;
    struct {
        setting backend, index, visibility, srgb;
    } device;
    setting overlays, engines, layers, materials, objects, collections, graphs, outputs;
} profile_keys;

/* The keys of an entry under `layers`, `materials` or `objects`. */
typedef struct {
    setting objects, hide, holdout, graph, engines;
} rule_keys;

/* The keys of an entry under `lights.add` or `lights.edit`. */
typedef struct {
    setting type, position, target, direction, color, intensity, range, cone, size, shadow;
} light_keys;

/* Each ends with an empty element. A rule's key is valid in the scopes that it lists. */
extern const setting_spec profile_key_specs[];
extern const setting_spec rule_key_specs[];
extern const setting_spec light_key_specs[];

#endif
