/*
 * The files that a stage reads. OpenUSD finds and opens every one through its asset resolver, and the one here keeps it
 * to the stage's folder and the roots, as scene/lookup.h does for other formats.
 */
#ifndef USD_READER_FILES_H
#define USD_READER_FILES_H

#include "usd/reader/channel.h"

#include <pxr/usd/sdf/assetPath.h>
#include <pxr/usd/usd/prim.h>

PXR_NAMESPACE_USING_DIRECTIVE

namespace gesso_usd {

/* Call it before anything resolves an asset. `home` is the folder of resolver.json. */
void confine_assets(const std::string &home, const std::string &stage_path, const std::vector<std::string> &roots);

/* A sentence about the first file that was refused, or nothing. */
std::string find_refusal();

/* Sends the layers, clips and textures that a stage names at any time. */
void send_files(const UsdStageRefPtr &stage, const std::vector<UsdPrim> &prims, Channel &channel);

/* After send_files. It is the path of the file, or of the one that takes its place, or nothing. */
std::string find_texture(const SdfAssetPath &asset);

} // namespace gesso_usd

#endif
