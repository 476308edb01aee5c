#include "usd/delegate/session.h"

#include <utility>

namespace gesso_usd {
namespace {

std::string take_text(char *text)
{
    std::string copy = text ? text : "";
    gesso_free(text);
    return copy;
}

} // namespace

Session::Session(std::function<void(const std::string &)> warn) : warn_(std::move(warn))
{
    gesso_context_desc desc = {GESSO_ABI_VERSION};
    desc.warning = [](void *self, const char *message) { static_cast<Session *>(self)->warn_(message); };
    desc.user = this;
    context_ = gesso_context_new(&desc);
    builder_ = gesso_builder_new(context_);
}

Session::~Session()
{
    stop();
    std::thread([this] {
        gesso_renderer_free(renderer_);
        gesso_builder_free(builder_);
        gesso_context_free(context_);
    }).join();
}

template <class Result> Result Session::checked(Result result)
{
    if (!result)
        warn_(gesso_last_error(context_));
    return result;
}

std::string Session::describe_engine(const std::string &name)
{
    return take_text(checked(gesso_engine_json(context_, name.c_str())));
}

void Session::restart_scene()
{
    gesso_builder_restart(builder_);
    has_new_scene_ = true;
}

uint32_t Session::add(const gesso_image_desc &image)
{
    return checked(gesso_builder_image(builder_, &image));
}

uint32_t Session::add(const gesso_material_desc &material)
{
    return checked(gesso_builder_material(builder_, &material));
}

uint32_t Session::add(const gesso_geometry_desc &geometry)
{
    return checked(gesso_builder_geometry(builder_, &geometry));
}

uint32_t Session::add(const gesso_object_desc &object)
{
    return checked(gesso_builder_object(builder_, &object));
}

bool Session::make_renderer(const Request &request)
{
    gesso_renderer_free(std::exchange(renderer_, nullptr));
    gesso_profile *profile = gesso_profile_new(context_, request.profile.empty() ? nullptr : request.profile.c_str());
    bool fine = profile != nullptr;
    for (const auto &[key, value] : request.look)
        fine = fine && gesso_profile_set(profile, key.c_str(), value.c_str());
    renderer_ = checked(fine ? gesso_renderer_new(profile) : nullptr);
    gesso_profile_free(profile);
    if (renderer_ && !checked(gesso_renderer_load(renderer_, nullptr)))
        gesso_renderer_free(std::exchange(renderer_, nullptr));
    current_ = {request.profile, request.look};
    has_part_ = false;
    return renderer_ != nullptr;
}

bool Session::set_up(const Request &request)
{
    if ((!renderer_ || request.profile != current_.profile || request.look != current_.look) && !make_renderer(request))
        return false;
    if (has_new_scene_ && has_part_)
        has_part_ = !gesso_renderer_remove(renderer_, PART);
    gesso_part_desc part = {PART, nullptr, builder_};
    has_part_ = has_part_ || checked(gesso_renderer_add(renderer_, &part));
    has_new_scene_ = false;
    for (const auto &[key, value] : request.view) {
        if (current_.view[key] != value && !checked(gesso_renderer_set(renderer_, key.c_str(), value.c_str())))
            return false;
        current_.view[key] = value;
    }
    return has_part_;
}

void Session::publish(gesso_picture *picture)
{
    if (!picture)
        return;
    int32_t region[4];
    gesso_picture_region(picture, region);
    Picture copy = {region[2], region[3]};
    for (const char *name : {"color", "depth", "normal", "crypto_object"}) {
        std::vector<float> &pixels = copy.passes[name];
        pixels.resize(size_t(gesso_picture_read(picture, name, nullptr)) * region[2] * region[3]);
        gesso_picture_read(picture, name, pixels.empty() ? nullptr : pixels.data());
    }
    gesso_picture_free(picture);
    std::lock_guard<std::mutex> guard(lock_);
    picture_ = std::move(copy);
}

void Session::draw()
{
    constexpr double seconds_between_looks = 0.01;
    if (!checked(gesso_renderer_start(renderer_, 1)))
        return;
    gesso_picture *so_far = nullptr;
    uint32_t samples;
    while (!gesso_renderer_poll(renderer_, seconds_between_looks, &so_far, &samples)) {
        publish(so_far);
        if (is_cancelled_)
            gesso_renderer_cancel(renderer_);
    }
    gesso_picture_free(so_far);
    publish(checked(gesso_renderer_finish(renderer_)));
}

void Session::start(const Request &request)
{
    stop();
    is_cancelled_ = false;
    is_done_ = false;
    thread_ = std::thread([this, request] {
        if (set_up(request))
            draw();
        is_done_ = true;
    });
}

void Session::stop()
{
    is_cancelled_ = true;
    if (thread_.joinable())
        thread_.join();
}

std::optional<Picture> Session::take_picture()
{
    std::lock_guard<std::mutex> guard(lock_);
    return std::exchange(picture_, std::nullopt);
}

} // namespace gesso_usd
