/* One of Hydra's outputs, in memory. Its bottom row comes first. */
#ifndef USD_RENDER_BUFFER_H
#define USD_RENDER_BUFFER_H

#include <pxr/base/gf/half.h>
#include <pxr/base/gf/vec3i.h>
#include <pxr/base/gf/vec4d.h>
#include <pxr/imaging/hd/renderBuffer.h>

#include <algorithm>
#include <cstring>

PXR_NAMESPACE_USING_DIRECTIVE

namespace gesso_usd {

class RenderBuffer : public HdRenderBuffer {
  public:
    using HdRenderBuffer::HdRenderBuffer;

    bool Allocate(const GfVec3i &size, HdFormat format, bool /*multisampled*/) override
    {
        size_ = size;
        format_ = format;
        bytes_.assign(size_t(size[0]) * size[1] * HdDataSizeOfFormat(format), 0);
        is_converged = false;
        return size[2] == 1;
    }

    unsigned GetWidth() const override { return size_[0]; }
    unsigned GetHeight() const override { return size_[1]; }
    unsigned GetDepth() const override { return 1; }
    HdFormat GetFormat() const override { return format_; }
    bool IsMultiSampled() const override { return false; }
    bool IsMapped() const override { return mappings_ > 0; }
    bool IsConverged() const override { return is_converged; }
    void Unmap() override { mappings_--; }
    void Resolve() override {}

    void *Map() override
    {
        mappings_++;
        return bytes_.data();
    }

    /* A pixel outside the buffer is left out. */
    void write(int x, int y, const GfVec4d &value)
    {
        if (x < 0 || y < 0 || x >= size_[0] || y >= size_[1])
            return;
        HdFormat component = HdGetComponentFormat(format_);
        uint8_t *place = &bytes_[(size_t(y) * size_[0] + x) * HdDataSizeOfFormat(format_)];
        auto store = [&place](auto number) { place = static_cast<uint8_t *>(mempcpy(place, &number, sizeof number)); };
        for (size_t i = 0; i < HdGetComponentCount(format_); i++) {
            if (component == HdFormatFloat32)
                store(float(value[i]));
            else if (component == HdFormatFloat16)
                store(GfHalf(float(value[i])).bits());
            else if (component == HdFormatInt32)
                store(int32_t(value[i]));
            else if (component == HdFormatUNorm8)
                store(uint8_t(std::lround(std::clamp(value[i], 0.0, 1.0) * 255)));
        }
    }

    bool is_converged = false;

  private:
    void _Deallocate() override { bytes_.clear(); }

    GfVec3i size_{0};
    HdFormat format_ = HdFormatInvalid;
    std::vector<uint8_t> bytes_;
    int mappings_ = 0;
};

} // namespace gesso_usd

#endif
