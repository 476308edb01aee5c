// What the C++ files that read, write and rewrite OpenEXR share. They report failures by throwing.
#ifndef IMBUF_EXR_SHARED_H
#define IMBUF_EXR_SHARED_H

#include "imbuf/codecs.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>

#include <Iex.h>
#include <cstring>
#include <string>

namespace exr {

class memory_input : public Imf::IStream {
  public:
    explicit memory_input(GBytes *file) : Imf::IStream("EXR"), bytes(file) {}
    bool read(char out[], int count) override
    {
        size_t size;
        const auto *data = static_cast<const char *>(g_bytes_get_data(bytes, &size));
        if (place > size || static_cast<size_t>(count) > size - place)
            throw Iex::InputExc("The file is cut short.");
        std::memcpy(out, data + place, static_cast<size_t>(count));
        place += static_cast<size_t>(count);
        return place < size;
    }
    uint64_t tellg() override { return place; }
    void seekg(uint64_t to) override { place = to; }

  private:
    GBytes *bytes;
    size_t place = 0;
};

class memory_output : public Imf::OStream {
  public:
    explicit memory_output(GString *target) : Imf::OStream("memory"), bytes(target) {}
    void write(const char data[], int count) override
    {
        g_string_overwrite_len(bytes, place, data, count);
        place += static_cast<size_t>(count);
    }
    uint64_t tellp() override { return place; }
    void seekp(uint64_t to) override { place = to; }

  private:
    GString *bytes;
    size_t place = 0;
};

inline Imath::Box2i window_of(rect area)
{
    return {{area.x0, area.y0}, {area.x1 - 1, area.y1 - 1}};
}

inline rect rect_of(const Imath::Box2i &window)
{
    return {window.min.x, window.min.y, window.max.x + 1, window.max.y + 1};
}

// exr_rewrite.cc: encodes an image that has an origin. Without `pixels`, its colour is as that file stores it.
void rewrite(const encoding &self, GString *bytes);

// The rest is in exr_header.cc.

// Lets OpenEXR use our count of threads. Its pool is the process's, so a program that has sized it keeps its choice.
void start_threads();

// What a part's attributes say that its colour means.
color_space read_color_space(const Imf::Header &header);

void erase_attribute(Imf::Header &header, const std::string &name);

// These replace what the header said before.
void set_color_space(Imf::Header &header, const color_space &space);
void set_attribute(Imf::Header &header, const image_attribute &attribute);

// Whether a compression changes a channel's numbers.
bool is_approximated(Imf::Compression compression, const char *name, const Imf::Channel &channel);

// A part has one compression. This gives the wanted one if it keeps every bit of these channels, and else ZIP.
Imf::Compression spare_data(Imf::Compression wanted, const Imf::ChannelList &data);

} // namespace exr

#endif
