#include "usd/reader/channel.h"

#include <poll.h>
#include <sys/socket.h>

#include <thread>

namespace gesso_usd {
namespace {

enum { MOST_WARNINGS = 40, BUFFER_SIZE = 1 << 18 };

void end_with_socket()
{
    pollfd socket = {WIRE_DESCRIPTOR, POLLRDHUP};
    while (poll(&socket, 1, -1) < 0)
        continue;
    _Exit(EXIT_SUCCESS);
}

} // namespace

Channel::Channel() : file_(fdopen(WIRE_DESCRIPTOR, "w"))
{
    if (!file_) {
        g_printerr("gesso-usd is a part of libgesso, which runs it.\n");
        _Exit(EXIT_FAILURE);
    }
    static char buffer[BUFFER_SIZE];
    setvbuf(file_, buffer, _IOFBF, sizeof buffer);
    int room = 16 * BUFFER_SIZE;
    setsockopt(WIRE_DESCRIPTOR, SOL_SOCKET, SO_SNDBUF, &room, sizeof room);
    std::thread(end_with_socket).detach();
}

uint32_t Channel::send(const wire_record &record)
{
    if (!wire_write(file_, &record))
        _Exit(EXIT_FAILURE);
    return ++handles_[record.kind];
}

uint32_t Channel::add(const gesso_image_desc &image)
{
    wire_record record = {WIRE_IMAGE};
    record.image = image;
    return send(record);
}

uint32_t Channel::add(const gesso_material_desc &material)
{
    wire_record record = {WIRE_MATERIAL};
    record.material = material;
    return send(record);
}

uint32_t Channel::add(const gesso_geometry_desc &geometry)
{
    wire_record record = {WIRE_GEOMETRY};
    record.geometry = geometry;
    return send(record);
}

uint32_t Channel::add(const gesso_object_desc &object)
{
    wire_record record = {WIRE_OBJECT};
    record.object = object;
    return send(record);
}

void Channel::send_text(wire_kind kind, const std::string &text)
{
    wire_record record = {kind};
    record.text = text.c_str();
    send(record);
}

void Channel::warn(const std::string &text)
{
    std::lock_guard<std::mutex> guard(lock_);
    g_autofree char *valid = g_utf8_make_valid(text.c_str(), -1);
    if (old_warnings_.count(valid) == 0)
        new_warnings_.insert(valid);
}

void Channel::end_state(const wire_summary &summary)
{
    std::lock_guard<std::mutex> guard(lock_);
    size_t count = 0;
    for (const std::string &text : new_warnings_)
        if (count++ < MOST_WARNINGS)
            send_text(WIRE_WARNING, text);
    if (count > MOST_WARNINGS)
        send_text(WIRE_WARNING, "there are " + std::to_string(count - MOST_WARNINGS) + " more warnings");
    old_warnings_.merge(new_warnings_);
    wire_record record = {WIRE_END};
    record.summary = summary;
    send(record);
    fflush(file_);
    handles_[WIRE_OBJECT] = 0;
}

void Channel::fail(const std::string &reason)
{
    send_text(WIRE_FAILURE, reason);
    _Exit(fflush(file_) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

double Channel::receive_time_code()
{
    double code;
    if (recv(fileno(file_), &code, sizeof code, MSG_WAITALL) != sizeof code)
        _Exit(EXIT_SUCCESS);
    return code;
}

} // namespace gesso_usd
