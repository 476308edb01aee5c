/* The little of SPIR-V that says what a stage declares. The numbers are those of its specification, section 3. */
#include "drw/vulkan/vk.h"

enum { HEADER_WORDS = 5, BOUND_WORD = 3 };
enum {
    OP_TYPE_INT = 21,
    OP_TYPE_IMAGE = 25,
    OP_TYPE_SAMPLED_IMAGE = 27,
    OP_TYPE_POINTER = 32,
    OP_VARIABLE = 59,
    OP_DECORATE = 71
};
enum { LOCATION = 30, BINDING = 33, DIM_BUFFER = 5, CLASS_INPUT = 1, CLASS_OUTPUT = 3 };

typedef struct {
    uint32_t binding, location; /* Each plus 1. */
    bool is_integer, is_texel_buffer;
} fact;

static void add_variable(const fact *variable, const fact *type, uint32_t storage, drw_stage stage, vk_interface *uses)
{
    if (variable->binding && variable->binding <= VK_BINDINGS) {
        uint64_t bit = (uint64_t)1 << (variable->binding - 1);
        uses->bindings |= bit;
        uses->integers |= type->is_integer ? bit : 0;
        uses->texel_buffers |= type->is_texel_buffer ? bit : 0;
    }
    uint32_t bit = variable->location && variable->location <= 32 ? 1U << (variable->location - 1) : 0;
    uses->attributes |= stage == DRW_VERTEX && storage == CLASS_INPUT ? bit : 0;
    uses->outputs |= stage == DRW_FRAGMENT && storage == CLASS_OUTPUT ? bit : 0;
}

/* Decorations come before types, and each type before its uses. */
void vk_read_interface(const uint32_t *words, size_t count, drw_stage stage, vk_interface *uses)
{
    g_autofree fact *facts = g_new0(fact, words[BOUND_WORD]);
    for (const uint32_t *op = words + HEADER_WORDS; op < words + count; op += *op >> 16) {
        uint32_t code = *op & 0xFFFF;
        if (code == OP_DECORATE && (op[2] == LOCATION || op[2] == BINDING))
            *(op[2] == LOCATION ? &facts[op[1]].location : &facts[op[1]].binding) = op[3] + 1;
        else if (code == OP_TYPE_INT)
            facts[op[1]].is_integer = true;
        else if (code == OP_TYPE_IMAGE)
            facts[op[1]] = (fact){.is_integer = facts[op[2]].is_integer, .is_texel_buffer = op[3] == DIM_BUFFER};
        else if (code == OP_TYPE_SAMPLED_IMAGE || code == OP_TYPE_POINTER)
            facts[op[1]] = facts[op[code == OP_TYPE_POINTER ? 3 : 2]];
        else if (code == OP_VARIABLE)
            add_variable(&facts[op[2]], &facts[op[1]], op[3], stage, uses);
    }
}
