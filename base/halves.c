#include "base/halves.h"

#include <glib.h>
#include <half.h>

#ifdef __x86_64__
#include <immintrin.h>

/* These return how many values they converted. Every processor with AVX2 has F16C. */
__attribute__((target("avx2,f16c"))) static size_t widen_by_eight(const uint16_t *halves, float *values, size_t count)
{
    size_t i = 0;
    for (; i + 8 <= count; i += 8)
        _mm256_storeu_ps(values + i, _mm256_cvtph_ps(_mm_loadu_si128((const void *)(halves + i))));
    return i;
}

__attribute__((target("avx2,f16c"))) static size_t narrow_by_eight(const float *values, uint16_t *halves, size_t count)
{
    const __m256 most = _mm256_set1_ps(LARGEST_HALF);
    size_t i = 0;
    for (; i + 8 <= count; i += 8) {
        __m256 limited = _mm256_min_ps(most, _mm256_max_ps(-most, _mm256_loadu_ps(values + i)));
        _mm_storeu_si128((void *)(halves + i), _mm256_cvtps_ph(limited, _MM_FROUND_TO_NEAREST_INT));
    }
    return i;
}

#define BY_EIGHT(call) (__builtin_cpu_supports("avx2") ? (call) : 0)
#else
#define BY_EIGHT(call) 0
#endif

void halves_to_floats(const uint16_t *halves, float *values, size_t count)
{
    for (size_t i = BY_EIGHT(widen_by_eight(halves, values, count)); i < count; i++)
        values[i] = imath_half_to_float(halves[i]);
}

void halves_from_floats(const float *values, uint16_t *halves, size_t count)
{
    for (size_t i = BY_EIGHT(narrow_by_eight(values, halves, count)); i < count; i++)
        halves[i] = imath_float_to_half(CLAMP(values[i], -LARGEST_HALF, LARGEST_HALF));
}
