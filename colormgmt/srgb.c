#include "colormgmt/srgb.h"

#include "base/lanes.h"

#include <glib.h>
#include <math.h>
#include <string.h>

/*
 * A float's exponent and top seven mantissa bits pick a bucket. From 2^-13, which still rounds to code 0, up to 1,
 * no bucket spans a whole code, so one comparison with the next code's threshold makes the result exact.
 */
enum { BUCKET_SHIFT = 16, FIRST_BUCKET = (127 - 13) << 7, BUCKETS = (13 << 7) + 1 };

/* For the curve itself, a bit more picks a straight piece of its upper branch, from 2^-9 up to 1. */
enum { PIECE_SHIFT = 15, FIRST_PIECE = (127 - 9) << 8, PIECES = (9 << 8) + 1 };

static struct {
    int32_t lowest_code[BUCKETS];
    float next_code_from[256];
    float piece_starts[PIECES + 1];
} tables;

static inline int32_t bits_of(float value)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static float from_bits(int32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static double upper_branch(double linear)
{
    return 1.055 * pow(linear, 1 / 2.4) - 0.055;
}

double srgb_encode(double linear)
{
    return linear <= 0.0031308 ? 12.92 * linear : upper_branch(linear);
}

double srgb_decode(double encoded)
{
    return encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
}

static void *build_tables(void *unused G_GNUC_UNUSED)
{
    for (int code = 0; code < 256; code++) {
        double exact = srgb_decode((code + 0.5) / 255);
        float rounded = (float)exact;
        tables.next_code_from[code] = rounded < exact ? nextafterf(rounded, 2) : rounded;
    }
    for (int32_t bucket = 0, code = 0; bucket < BUCKETS; bucket++) {
        while (from_bits((bucket + FIRST_BUCKET) << BUCKET_SHIFT) >= tables.next_code_from[code])
            code++;
        tables.lowest_code[bucket] = code;
    }
    for (int32_t piece = 0; piece <= PIECES; piece++)
        tables.piece_starts[piece] = (float)upper_branch(from_bits((piece + FIRST_PIECE) << PIECE_SHIFT));
    return NULL;
}

static void need_tables(void)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, build_tables, NULL);
}

/* The bits of a value between `least` and 1, in whose order positive floats are too. NaN gives the least. */
static inline int32_t limited_bits(float value, float least)
{
    int32_t bits = bits_of(value);
    return bits > bits_of(INFINITY) ? bits_of(least) : MIN(MAX(bits, bits_of(least)), bits_of(1));
}

VECTORIZED static void encode_bytes(const float *restrict linear, uint8_t *restrict codes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int32_t bits = limited_bits(linear[i], 0x1p-13F);
        int32_t code = tables.lowest_code[(bits >> BUCKET_SHIFT) - FIRST_BUCKET];
        codes[i] = (uint8_t)(code + (bits >= bits_of(tables.next_code_from[code])));
    }
}

void srgb_encode_bytes(const float *linear, uint8_t *codes, size_t count)
{
    need_tables();
    encode_bytes(linear, codes, count);
}

void srgb_encode_pixels(float (*pixels)[4], size_t count)
{
    need_tables();
    for (size_t i = 0; i < count; i++) {
        for (int c = 0; c < 3; c++) {
            int32_t bits = limited_bits(pixels[i][c], 0);
            if (bits <= bits_of(0.0031308F)) {
                pixels[i][c] = 12.92F * from_bits(bits);
            } else {
                const float *ends = tables.piece_starts + ((bits >> PIECE_SHIFT) - FIRST_PIECE);
                pixels[i][c] =
                    ends[0] + (ends[1] - ends[0]) * ((float)(bits % (1 << PIECE_SHIFT)) / (1 << PIECE_SHIFT));
            }
        }
    }
}
