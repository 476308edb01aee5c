/* The host's profile keys. Each field here is the key of the same name. */
#ifndef PROFILE_KEYS_H
#define PROFILE_KEYS_H

#include "framework/profile/setting.h"

enum { PASS_DEPTH = 1 << 0 }; /* The bits of render.passes. */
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
        setting name, animation;
    } scene;
    struct {
        setting name, automatic, azimuth, elevation, margin, fit, position, target, up, fov, orthographic, height, clip,
            turntable, f_stop, focus_distance;
    } camera;
    struct {
        setting color, hdri, strength, rotation;
    } world;
    struct {
        setting top, bottom;
    } background;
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
    setting overlays, engines, layers, materials, objects, outputs;
} profile_keys;

/* The keys of an entry under `layers`, `materials` or `objects`. */
typedef struct {
    setting objects, hide, holdout, engines;
} rule_keys;

/* Each ends with an empty element. A rule's key is valid in the scopes that it lists. */
extern const setting_spec profile_key_specs[];
extern const setting_spec rule_key_specs[];

#endif
