/* Starts a frame whenever the stage, the view or a setting has changed, and copies its picture into Hydra's outputs. */
#ifndef USD_RENDER_PASS_H
#define USD_RENDER_PASS_H

#include "usd/adapter/adapter.h"
#include "usd/delegate/session.h"

#include <pxr/imaging/hd/renderPass.h>

namespace gesso_usd {

/* What the delegate shares with its passes. */
struct Renderer {
    Session session;
    std::unique_ptr<Adapter> adapter;
    Request settings;                      /* All but the view. */
    std::optional<Request> started;        /* Of the latest frame. */
    std::map<std::string, Source> sources; /* Of its objects. */
};

HdRenderPassSharedPtr make_render_pass(HdRenderIndex *index, const HdRprimCollection &collection, Renderer &renderer);

} // namespace gesso_usd

#endif
