#include "engines/eevee/suns.h"

#define SUN_RADIUS 0.06F     /* In radians. A sun's light is gathered from this far around the brightest pixel. */
#define MIN_SUN_SHARE 0.03F  /* Of all the image's light. */
#define SURROUND_FACTOR 1.5F /* What is brighter than this times the mean of the ring around it belongs to a sun. */

vec sky_pixel_direction(const sky_image *image, int x, int y)
{
    float azimuth = 2 * PI * ((float)x + 0.5F) / (float)image->width;
    float polar_angle = PI * ((float)y + 0.5F) / (float)image->height;
    float radius = sinf(polar_angle);
    float solid_angle = radius * 2 * PI * PI / ((float)image->width * (float)image->height);
    return (vec){-cosf(azimuth) * radius, cosf(polar_angle), -sinf(azimuth) * radius, solid_angle};
}

static float *pixel_at(const sky_image *image, int x, int y)
{
    return image->pixels[(size_t)y * (size_t)image->width + (size_t)x];
}

typedef struct {
    int x, y;
    vec direction;
    double total; /* The integral of the whole image's brightness. */
} peak;

static peak find_peak(const sky_image *image)
{
    peak found = {0};
    float brightest = 0;
    for (int y = 0; y < image->height; y++) {
        double row = 0;
        for (int x = 0; x < image->width; x++) {
            float value = brightness(vec_from(pixel_at(image, x, y)));
            row += value;
            if (value > brightest) {
                brightest = value;
                found.x = x;
                found.y = y;
            }
        }
        found.total += row * sky_pixel_direction(image, 0, y)[3];
    }
    found.direction = sky_pixel_direction(image, found.x, found.y);
    return found;
}

/* Sums over the pixels around a peak, each times its solid angle. */
typedef struct {
    double ring_light, ring_area; /* Of those between one and two times SUN_RADIUS away. */
    vec excess;                   /* The light above the limit, of those that are nearer. */
    vec moment;                   /* Their offsets from the peak, times that light's brightness. */
    float square_moment;
} surroundings;

/* With `removes`, it also dims the pixels within SUN_RADIUS to the limit. */
static surroundings survey(sky_image *image, const peak *centre, float limit, bool removes)
{
    surroundings sums = {0};
    int rows = (int)ceilf(2 * SUN_RADIUS / PI * (float)image->height);
    for (int y = centre->y > rows ? centre->y - rows : 0; y <= centre->y + rows && y < image->height; y++) {
        for (int x = 0; x < image->width; x++) {
            vec direction = sky_pixel_direction(image, x, y);
            vec offset = with_last(direction - centre->direction, 0);
            float *pixel = pixel_at(image, x, y);
            float value = brightness(vec_from(pixel));
            float distance = length(offset);
            if (distance > SUN_RADIUS && distance <= 2 * SUN_RADIUS) {
                sums.ring_light += value * direction[3];
                sums.ring_area += direction[3];
            } else if (distance <= SUN_RADIUS && value > limit) {
                vec excess = vec_from(pixel) * ((1 - limit / value) * direction[3]);
                sums.excess += excess;
                sums.moment += offset * brightness(excess);
                sums.square_moment += distance * distance * brightness(excess);
                for (int channel = 0; removes && channel < 3; channel++)
                    pixel[channel] *= limit / value;
            }
        }
    }
    return sums;
}

static bool extract_sun(sky_image *image, const peak *centre, double total, sun *found)
{
    surroundings around = survey(image, centre, INFINITY, false);
    if (!(around.ring_area > 0)) /* The pixels are larger than a sun. */
        return false;
    float limit = SURROUND_FACTOR * (float)(around.ring_light / around.ring_area);
    float light = brightness(survey(image, centre, limit, false).excess);
    if (!(light > MIN_SUN_SHARE * total && light < INFINITY))
        return false;
    surroundings spot = survey(image, centre, limit, true);
    vec mean = spot.moment / light;

    /* A disc's mean squared distance from its centre is half of its squared radius. Each pixel has a size too. */
    float variance = most(spot.square_moment / light - dot(mean, mean), 0) + centre->direction[3] / 6;
    *found = (sun){unit(with_last(centre->direction, 0) + mean), spot.excess, sqrtf(2 * variance)};
    return true;
}

int suns_extract(sky_image *image, sun suns[MAX_SUNS])
{
    peak brightest = find_peak(image);
    double total = brightest.total;
    int count = 0;
    while (count < MAX_SUNS && extract_sun(image, &brightest, total, &suns[count])) {
        count++;
        brightest = find_peak(image);
    }
    return count;
}
