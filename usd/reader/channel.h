/* The reader's end of the socket. If the library closes its own, this process ends at once. */
#ifndef USD_READER_CHANNEL_H
#define USD_READER_CHANNEL_H

#include "framework/usd/wire.h"
#include "usd/adapter/catalogue.h"

#include <mutex>
#include <set>

namespace gesso_usd {

/* Its handles count as the library's builder does. That restarts after each state. */
class Channel : public Builder {
  public:
    Channel();

    uint32_t add(const gesso_image_desc &image) override;
    uint32_t add(const gesso_material_desc &material) override;
    uint32_t add(const gesso_geometry_desc &geometry) override;
    uint32_t add(const gesso_object_desc &object) override;

    /* Any thread may call it. The warnings are sent with the state's end, each once, and in the order
     * of their texts. */
    void warn(const std::string &text);

    void send_text(wire_kind kind, const std::string &text);
    void end_state(const wire_summary &summary);
    [[noreturn]] void fail(const std::string &reason);
    double receive_time_code();

  private:
    uint32_t send(const wire_record &record);

    FILE *file_;
    uint32_t handles_[WIRE_END + 1] = {};
    std::mutex lock_;
    std::set<std::string> new_warnings_, old_warnings_;
};

} // namespace gesso_usd

#endif
