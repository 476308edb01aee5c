#include "colormgmt/srgb.h"

#include <glib.h>
#include <math.h>
#include <string.h>

/*
 * A float's exponent and top seven mantissa bits pick a bucket. From 2^-13, which still rounds to code 0, up to 1,
 * no bucket spans a whole code, so one comparison with the next code's threshold makes the result exact.
 */
enum { BUCKET_SHIFT = 16, FIRST_BUCKET = (127 - 13) << 7, BUCKETS = (13 << 7) + 1 };

typedef struct {
    uint8_t lowest_code[BUCKETS];
    float next_code_from[256];
} encode_table;

double srgb_decode(double encoded)
{
    return encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
}

double srgb_encode(double linear)
{
    return linear <= 0.0031308 ? linear * 12.92 : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}

static void *build_table(void *data)
{
    encode_table *table = data;
    for (int code = 0; code < 256; code++) {
        double exact = srgb_decode((code + 0.5) / 255);
        float rounded = (float)exact;
        table->next_code_from[code] = rounded < exact ? nextafterf(rounded, 2) : rounded;
    }
    uint8_t code = 0;
    for (uint32_t bucket = 0; bucket < BUCKETS; bucket++) {
        uint32_t bits = (bucket + FIRST_BUCKET) << BUCKET_SHIFT;
        float start;
        memcpy(&start, &bits, sizeof start);
        while (start >= table->next_code_from[code])
            code++;
        table->lowest_code[bucket] = code;
    }
    return table;
}

void srgb_encode_bytes(const float *linear, uint8_t *codes, size_t count)
{
    static GOnce once = G_ONCE_INIT;
    static encode_table storage;
    const encode_table *table = g_once(&once, build_table, &storage);

    for (size_t i = 0; i < count; i++) {
        float value = linear[i] > 0x1p-13F ? linear[i] : 0x1p-13F;
        value = value < 1 ? value : 1;
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        uint8_t code = table->lowest_code[(bits >> BUCKET_SHIFT) - FIRST_BUCKET];
        codes[i] = (uint8_t)(code + (value >= table->next_code_from[code]));
    }
}
