/*
 * Reflection of SPIR-V: finds the bindings, vertex attributes and fragment outputs that a stage declares. The opcodes
 * and operands are those of the SPIR-V specification, section 3.
 */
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

/* What is known of a result id, which names a type or a variable. */
typedef struct {
    uint32_t binding, location; /* Each plus 1, so that zero means none. */
    bool is_integer, is_texel_buffer;
} id_info;

static void add_variable(const id_info *variable, const id_info *type, uint32_t storage, drw_stage stage,
                         vk_interface *uses)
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
    g_autofree id_info *ids = g_new0(id_info, words[BOUND_WORD]);
    for (const uint32_t *op = words + HEADER_WORDS; op < words + count; op += *op >> 16) {
        uint32_t code = *op & 0xFFFF; /* The high half of this word is the instruction's length. */
        if (code == OP_DECORATE && op[2] == LOCATION)
            ids[op[1]].location = op[3] + 1;
        else if (code == OP_DECORATE && op[2] == BINDING)
            ids[op[1]].binding = op[3] + 1;
        else if (code == OP_TYPE_INT)
            ids[op[1]].is_integer = true;
        else if (code == OP_TYPE_IMAGE)
            ids[op[1]] = (id_info){.is_integer = ids[op[2]].is_integer, .is_texel_buffer = op[3] == DIM_BUFFER};
        else if (code == OP_TYPE_SAMPLED_IMAGE)
            ids[op[1]] = ids[op[2]];
        else if (code == OP_TYPE_POINTER)
            ids[op[1]] = ids[op[3]];
        else if (code == OP_VARIABLE)
            add_variable(&ids[op[2]], &ids[op[1]], op[3], stage, uses);
    }
}
