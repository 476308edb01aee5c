/*
 * A renderer of libgesso, through its public headers alone. It draws on a thread of its own, because the application's
 * thread has an OpenGL context current, and must stay free to answer its user.
 */
#ifndef USD_SESSION_H
#define USD_SESSION_H

#include "usd/adapter/catalogue.h"

#include <atomic>
#include <mutex>
#include <thread>

namespace gesso_usd {

using Keys = std::map<std::string, std::string>; /* Of a profile, each with its value as YAML. */

struct Request {
    std::string profile; /* A shipped one's name, a path, or nothing. */
    Keys look;           /* When these or the profile change, the renderer is made anew. */
    Keys view;           /* These are set for each frame. */

    bool operator==(const Request &other) const
    {
        return profile == other.profile && look == other.look && view == other.view;
    }
};

/* The passes that a frame has so far, each with its top row first. */
struct Picture {
    int width = 0, height = 0;
    std::map<std::string, std::vector<float>> passes;
};

/* Its methods belong to the application's thread. Only take_picture and is_done may be called while it draws. */
class Session : public Builder {
  public:
    explicit Session(std::function<void(const std::string &)> warn);
    ~Session() override;
    Session(const Session &) = delete;
    Session &operator=(const Session &) = delete;

    /* The JSON of gesso_engine_json, or nothing. */
    std::string describe_engine(const std::string &name);

    /* The scene of the next frame is what is added after this. */
    void restart_scene();
    uint32_t add(const gesso_image_desc &image) override;
    uint32_t add(const gesso_material_desc &material) override;
    uint32_t add(const gesso_geometry_desc &geometry) override;
    uint32_t add(const gesso_object_desc &object) override;

    void start(const Request &request);
    void stop();
    bool is_done() const { return is_done_; }

    /* The newest picture that has not been taken yet. */
    std::optional<Picture> take_picture();

    static constexpr const char *PART = "stage"; /* Its objects are called PART/PATH. */

  private:
    template <class Result> Result checked(Result result);
    bool set_up(const Request &request);
    bool make_renderer(const Request &request);
    void draw();
    void publish(gesso_picture *picture);

    std::function<void(const std::string &)> warn_;
    gesso_context *context_;
    gesso_builder *builder_;
    gesso_renderer *renderer_ = nullptr;
    Request current_;
    bool has_new_scene_ = true, has_part_ = false;

    std::thread thread_;
    std::atomic<bool> is_cancelled_ = false, is_done_ = true;
    std::mutex lock_;
    std::optional<Picture> picture_;
};

} // namespace gesso_usd

#endif
