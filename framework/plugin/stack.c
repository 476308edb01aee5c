#include "framework/plugin/stack.h"

#include "framework/profile/tree.h"

static const plugin *load(const plugin_registry *engines, const setting *name, GError **error)
{
    const plugin *found = registry_load(engines, name->text, error);
    if (!found && name->node->line) {
        g_autofree char *where = tree_where(name->node);
        g_prefix_error(error, "%s: ", where);
    }
    return found;
}

bool stack_load(const plugin_registry *engines, const profile_keys *keys, const plugin *stack[STACK_MOST],
                GError **error)
{
    if (!keys->engine.node)
        return FAIL(error, GESSO_ERROR_INVALID, "the profile names no engine");
    size_t effects = setting_text_count(&keys->effects);
    for (size_t i = 0; i < STACK_MOST; i++) {
        setting name = i < effects    ? setting_text_at(&keys->effects, effects - 1 - i)
                       : i == effects ? keys->engine
                                      : (setting){keys->engine.node, .text = stack[i - 1]->engine.base};
        stack[i] = load(engines, &name, error);
        if (!stack[i] && i > effects)
            g_prefix_error(error, "the base of engine '%s': ", stack[i - 1]->engine.name);
        if (!stack[i])
            return false;
        if (i < effects && !stack[i]->engine.base)
            return setting_fail(&name, error, "effects: engine '%s' is no effect, because it has no base", name.text);
        if (!stack[i]->engine.base)
            return true;
    }
    return setting_fail(&keys->engine, error, "more than %d engines lie over each other", STACK_MOST);
}
