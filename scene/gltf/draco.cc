#include "scene/gltf/draco.h"

#include <draco/compression/decode.h>

#include <map>

struct draco_mesh {
    draco::Mesh mesh;
};

draco_mesh *draco_decode(const uint8_t *data, size_t size, char **reason)
{
    try {
        auto result = std::make_unique<draco_mesh>();
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char *>(data), size);
        draco::Status status = draco::Decoder().DecodeBufferToGeometry(&buffer, &result->mesh);
        if (status.ok())
            return result.release();
        *reason = g_strdup(status.error_msg());
    } catch (const std::exception &failure) {
        *reason = g_strdup(failure.what());
    }
    return nullptr;
}

void draco_free(draco_mesh *mesh)
{
    delete mesh;
}

scene_stream draco_indices(const draco_mesh *mesh)
{
    uint32_t faces = mesh->mesh.num_faces();
    auto *indices = g_new(uint32_t, 3 * size_t{faces} + 1);
    for (uint32_t face = 0; face < faces; face++)
        for (size_t corner = 0; corner < 3; corner++)
            indices[3 * size_t{face} + corner] = mesh->mesh.face(draco::FaceIndex(face))[corner].value();
    return {reinterpret_cast<uint8_t *>(indices), sizeof *indices, 3 * faces, 1, SCENE_UINT32, false};
}

scene_stream draco_attribute(const draco_mesh *mesh, uint32_t id)
{
    static const std::map<draco::DataType, scene_component> components = {
        {draco::DT_INT8, SCENE_INT8},     {draco::DT_UINT8, SCENE_UINT8},   {draco::DT_INT16, SCENE_INT16},
        {draco::DT_UINT16, SCENE_UINT16}, {draco::DT_UINT32, SCENE_UINT32}, {draco::DT_FLOAT32, SCENE_FLOAT},
    };
    const draco::PointAttribute *attribute = mesh->mesh.GetAttributeByUniqueId(id);
    if (!attribute || !components.count(attribute->data_type()))
        return {};
    uint32_t count = mesh->mesh.num_points();
    auto stride = static_cast<size_t>(attribute->byte_stride());
    auto *data = static_cast<uint8_t *>(g_malloc0_n(size_t{count} + 1, stride));
    for (draco::PointIndex point(0); point < count; ++point)
        if (attribute->mapped_index(point).value() < attribute->size())
            attribute->GetMappedValue(point, data + point.value() * stride);
    return {data, stride, count, attribute->num_components(), components.at(attribute->data_type()), false};
}
