// The module behind drw/widgets.h. Dear ImGui gives triangles, which are rasterised here, so that the window only ever
// shows pixels, and a panel needs no graphics API.
extern "C" {
#include "drw/widgets.h"
}

#include <imgui.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iterator>
#include <utility>

namespace {

constexpr float font_size = 13;
constexpr float control_share = 0.52F; // Of the panel's width. The labels have the rest.

struct {
    const unsigned char *atlas;
    int atlas_width, atlas_height;
    bool is_dragging_outside;
    std::chrono::steady_clock::duration last_frame; // Since the clock's epoch.
} panel;

constexpr std::pair<uint32_t, ImGuiKey> editing_keys[] = {
    {DRW_KEY_LEFT, ImGuiKey_LeftArrow}, {DRW_KEY_RIGHT, ImGuiKey_RightArrow}, {DRW_KEY_HOME, ImGuiKey_Home},
    {DRW_KEY_END, ImGuiKey_End},        {DRW_KEY_ESCAPE, ImGuiKey_Escape},    {DRW_KEY_BACKSPACE, ImGuiKey_Backspace},
    {DRW_KEY_ENTER, ImGuiKey_Enter}};

// Debian 12's release takes input as state, and later ones as a queue.
#if IMGUI_VERSION_NUM < 18700
void set_key(ImGuiKey key, bool is_down)
{
    ImGui::GetIO().KeyMap[key] = key;
    ImGui::GetIO().KeysDown[key] = is_down;
}

void set_pointer(ImVec2 place, bool is_down, float wheel)
{
    ImGui::GetIO().MousePos = place;
    ImGui::GetIO().MouseDown[0] = is_down;
    ImGui::GetIO().MouseWheel += wheel;
}
#else
void set_key(ImGuiKey key, bool is_down)
{
    ImGui::GetIO().AddKeyEvent(key, is_down);
}

void set_pointer(ImVec2 place, bool is_down, float wheel)
{
    ImGui::GetIO().ConfigInputTrickleEventQueue = false;
    ImGui::GetIO().AddMousePosEvent(place.x, place.y);
    ImGui::GetIO().AddMouseButtonEvent(0, is_down);
    ImGui::GetIO().AddMouseWheelEvent(0, wheel);
}
#endif

void open(const char *font_path, double scale)
{
    ImGui::CreateContext();
    ImGuiIO &io = ImGui::GetIO();
    io.IniFilename = nullptr;
    static const ImWchar latin_to_cyrillic[] = {0x20, 0x52F, 0};
    io.Fonts->AddFontFromFileTTF(font_path, std::round(font_size * static_cast<float>(scale)), nullptr,
                                 latin_to_cyrillic);
    unsigned char *atlas = nullptr;
    io.Fonts->GetTexDataAsAlpha8(&atlas, &panel.atlas_width, &panel.atlas_height);
    panel.atlas = atlas;
    ImGuiStyle &style = ImGui::GetStyle();
    style.FrameRounding = 3;
    style.WindowBorderSize = 0;
    style.Colors[ImGuiCol_WindowBg] = {0.085F, 0.09F, 0.105F, 1};
    style.ScaleAllSizes(static_cast<float>(scale));
}

void close()
{
    ImGui::DestroyContext();
}

bool take_key(uint32_t key)
{
    if (!ImGui::GetIO().WantTextInput)
        return false;
    const auto *found = std::find_if(std::begin(editing_keys), std::end(editing_keys),
                                     [&](const auto &each) { return each.first == key; });
    if (found == std::end(editing_keys))
        ImGui::GetIO().AddInputCharacter(key);
    else
        set_key(found->second, true);
    return true;
}

// A drag belongs to the side on which it began.
bool take(const drw_event *event)
{
    if (event->kind == drw_event::DRW_TYPED)
        return take_key(event->key);
    const ImGuiIO &io = ImGui::GetIO();
    ImVec2 place = event->kind == drw_event::DRW_MOVED
                       ? ImVec2(static_cast<float>(event->x), static_cast<float>(event->y))
                       : io.MousePos;
    bool was_down = io.MouseDown[0], is_pressed = event->kind == drw_event::DRW_PRESSED;
    bool is_released = event->kind == drw_event::DRW_RELEASED;
    if (is_pressed)
        panel.is_dragging_outside = place.x < 0;
    bool is_wanted = !panel.is_dragging_outside && (was_down || place.x >= 0);
    panel.is_dragging_outside &= !is_released;
    set_pointer(place, is_pressed ? event->first_button : was_down && !is_released,
                is_wanted ? static_cast<float>(event->clicks) : 0);
    return is_wanted;
}

void begin(int width, int height)
{
    ImGuiIO &io = ImGui::GetIO();
    auto now = std::chrono::steady_clock::now().time_since_epoch();
    io.DeltaTime = std::clamp(std::chrono::duration<float>(now - panel.last_frame).count(), 1e-4F, 10.0F);
    panel.last_frame = now;
    io.DisplaySize = {static_cast<float>(width), static_cast<float>(height)};
    ImGui::NewFrame();
    ImGui::SetNextWindowPos({0, 0});
    ImGui::SetNextWindowSize(io.DisplaySize);
    ImGui::Begin("Look", nullptr, ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove);
    ImGui::PushItemWidth(io.DisplaySize.x * control_share);
    ImGui::PushID("");
}

// A pixel on an edge belongs to one of the two triangles there, so that it is not blended twice.
bool is_inside(ImVec2 from, ImVec2 to, ImVec2 point, float side, float &weight)
{
    float dx = (to.x - from.x) * side, dy = (to.y - from.y) * side;
    weight = dx * (point.y - from.y) - dy * (point.x - from.x);
    return weight > 0 || (weight == 0 && (dy < 0 || (dy == 0 && dx > 0)));
}

void blend(const ImDrawVert *const corners[3], const float weights[3], uint8_t *pixel)
{
    float color[4] = {}, u = 0, v = 0, sum = weights[0] + weights[1] + weights[2];
    for (int i = 0; i < 3; i++) {
        u += corners[i]->uv.x * weights[i] / sum;
        v += corners[i]->uv.y * weights[i] / sum;
        for (int c = 0; c < 4; c++)
            color[c] += static_cast<float>(corners[i]->col >> 8 * c & 255) * weights[i] / sum;
    }
    int column = std::clamp(static_cast<int>(u * static_cast<float>(panel.atlas_width)), 0, panel.atlas_width - 1);
    int row = std::clamp(static_cast<int>(v * static_cast<float>(panel.atlas_height)), 0, panel.atlas_height - 1);
    float alpha = color[3] / 255 * static_cast<float>(panel.atlas[row * panel.atlas_width + column]) / 255;
    for (int c = 0; c < 3; c++)
        pixel[c] = static_cast<uint8_t>(std::lround(color[c] * alpha + static_cast<float>(pixel[c]) * (1 - alpha)));
}

void draw_triangle(const ImDrawVert *const corners[3], ImVec4 clip, uint8_t *pixels, size_t row_size)
{
    ImVec2 a = corners[0]->pos, b = corners[1]->pos, c = corners[2]->pos, size = ImGui::GetIO().DisplaySize;
    float area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x), side = std::copysign(1.0F, area);
    int left = static_cast<int>(std::max({0.0F, clip.x, std::min({a.x, b.x, c.x})}));
    int top = static_cast<int>(std::max({0.0F, clip.y, std::min({a.y, b.y, c.y})}));
    int right = static_cast<int>(std::min({size.x, clip.z, std::ceil(std::max({a.x, b.x, c.x}))}));
    int bottom = static_cast<int>(std::min({size.y, clip.w, std::ceil(std::max({a.y, b.y, c.y}))}));
    for (int y = top; y < bottom && area != 0; y++) {
        for (int x = left; x < right; x++) {
            ImVec2 point = {static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F};
            float weights[3];
            if (is_inside(b, c, point, side, weights[0]) && is_inside(c, a, point, side, weights[1]) &&
                is_inside(a, b, point, side, weights[2]))
                blend(corners, weights, pixels + static_cast<size_t>(y) * row_size + 3 * static_cast<size_t>(x));
        }
    }
}

void end(uint8_t *pixels, size_t row_size)
{
    ImGui::PopID();
    ImGui::PopItemWidth();
    ImGui::End();
    ImGui::Render();
    for (const auto &[unused, key] : editing_keys)
        set_key(key, false);
    const ImDrawData *all = ImGui::GetDrawData();
    for (int n = 0; pixels && n < all->CmdListsCount; n++) {
        const ImDrawList &list = *all->CmdLists[n];
        for (const ImDrawCmd &command : list.CmdBuffer) {
            const ImDrawIdx *indices = list.IdxBuffer.Data + command.IdxOffset;
            const ImDrawVert *vertices = list.VtxBuffer.Data + command.VtxOffset;
            for (unsigned i = 0; i < command.ElemCount; i += 3) {
                const ImDrawVert *const corners[] = {&vertices[indices[i]], &vertices[indices[i + 1]],
                                                     &vertices[indices[i + 2]]};
                draw_triangle(corners, command.ClipRect, pixels, row_size);
            }
        }
    }
}

bool section(const char *label, bool is_open_at_first)
{
    ImGui::PopID();
    bool is_open = ImGui::CollapsingHeader(label, is_open_at_first ? ImGuiTreeNodeFlags_DefaultOpen : 0);
    ImGui::PushID(label);
    return is_open;
}

void note(const char *text)
{
    ImGui::TextWrapped("%s", text);
}

void explain(const char *help)
{
    if (!help || !*help || !ImGui::IsItemHovered() || ImGui::IsItemActive())
        return;
    ImGui::BeginTooltip();
    ImGui::PushTextWrapPos(0.8F * ImGui::GetIO().DisplaySize.x);
    ImGui::TextUnformatted(help);
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
}

bool button(const char *label)
{
    return ImGui::Button(label);
}

bool numbers(const char *label, double *values, int count, drw_widget_range range)
{
    const char *format = range.is_whole ? "%.0f" : "%.3f";
    bool is_limited = range.min != range.max;
    bool is_share = range.max - range.min <= 2, is_turn = range.min == -180 && range.max == 180;
    if (is_limited && (is_share || is_turn) && count == 1) // Other numbers are dragged, in steps that suit the value.
        return ImGui::SliderScalar(label, ImGuiDataType_Double, values, &range.min, &range.max, format,
                                   ImGuiSliderFlags_AlwaysClamp);
    auto step = static_cast<float>(std::max(std::abs(values[0]), 1.0) / 100);
    return ImGui::DragScalarN(label, ImGuiDataType_Double, values, count, step, is_limited ? &range.min : nullptr,
                              is_limited ? &range.max : nullptr, count > 1 && !range.is_whole ? "%.2f" : format,
                              ImGuiSliderFlags_AlwaysClamp);
}

bool color(const char *label, double codes[3])
{
    float rgb[3];
    std::copy_n(codes, 3, rgb);
    bool is_changed = ImGui::ColorEdit3(label, rgb, ImGuiColorEditFlags_Float | ImGuiColorEditFlags_HDR);
    std::copy_n(rgb, 3, codes);
    return is_changed;
}

bool choice(const char *label, int *index, const char *const *names)
{
    int count = 0;
    while (names[count])
        count++;
    return ImGui::Combo(label, index, names, count);
}

bool text(const char *label, char *buffer, size_t size)
{
    return ImGui::InputText(label, buffer, size,
                            ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
}

} // namespace

extern "C" __attribute__((visibility("default"))) const drw_widgets gesso_widgets = {
    open, close, take, begin, end, section, note, explain, button, ImGui::Checkbox, numbers, color, choice, text};
