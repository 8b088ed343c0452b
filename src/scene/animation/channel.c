/* Interpolation between keys (glTF 2.0, appendix C). */
#include "scene/animation/channel.h"

#include <float.h>

#include "scene/scene.h"

uint64_t rs_channel_numbers(const rs_channel *channel) {
    return (uint64_t)channel->key_count * channel->width *
           (channel->interpolation == RS_CUBIC ? 3 : 1);
}

bool rs_channel_is_sound(const rs_channel *channel) {
    for (uint32_t i = 1; i < channel->key_count; i++)
        if (channel->times[i] < channel->times[i - 1]) return false;
    return channel->key_count > 0 && rs_all_finite(channel->times, channel->key_count) &&
           rs_all_finite(channel->values, rs_channel_numbers(channel));
}

/* A value as the weighted sum of up to four of a channel's. */
typedef struct blend {
    const float *terms[4];
    double weights[4];
    int count;
} blend;

static const float *value_of(const rs_channel *channel, size_t key) {
    return channel->values +
           channel->width * (channel->interpolation == RS_CUBIC ? 3 * key + 1 : key);
}

/* The last key that is not after the time, or else the first. */
static uint32_t key_before(const rs_channel *channel, double seconds) {
    uint32_t low = 0, high = channel->key_count - 1;
    while (low < high) {
        const uint32_t middle = high - (high - low) / 2;
        if (channel->times[middle] <= seconds)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

static double dot4(const float *a, const float *b) {
    return (double)a[0] * b[0] + (double)a[1] * b[1] + (double)a[2] * b[2] + (double)a[3] * b[3];
}

/* Along the short arc. The keys need not have unit length, and quantized ones do not. */
static blend slerp(const float *from, const float *to, double t) {
    const double from_length = sqrt(dot4(from, from)), to_length = sqrt(dot4(to, to));
    if (from_length == 0 || to_length == 0) return (blend){{from}, {1}, 1};
    const double cosine = dot4(from, to) / (from_length * to_length);
    const double angle = fmax(acos(fmin(fabs(cosine), 1)), 1e-9); /* equal keys give no 0 / 0 */
    return (blend){{from, to},
                   {sin(angle * (1 - t)) / sin(angle) / from_length,
                    sin(angle * t) / sin(angle) / (cosine < 0 ? -to_length : to_length)},
                   2};
}

static blend blend_at(const rs_channel *channel, double seconds) {
    const uint32_t key = key_before(channel, seconds);
    const float *from = value_of(channel, key);
    const double start = channel->times[key];
    if (channel->interpolation == RS_STEP || channel->property == RS_VISIBILITY ||
        key + 1 == channel->key_count || seconds <= start)
        return (blend){{from}, {1}, 1};

    const float *to = value_of(channel, key + 1);
    const double span = channel->times[key + 1] - start, t = (seconds - start) / span, u = 1 - t;
    if (channel->interpolation == RS_CUBIC)
        return (blend){
            {from, from + channel->width, to - channel->width, to},
            {u * u * (1 + 2 * t), span * t * u * u, -span * t * t * u, t * t * (1 + 2 * u)},
            4};
    return channel->property == RS_ROTATION ? slerp(from, to, t) : (blend){{from, to}, {u, t}, 2};
}

void rs_channel_apply(const rs_channel *channel, double seconds, rs_rig *rig) {
    const blend mix = blend_at(channel, seconds);
    for (uint32_t i = 0; i < channel->width; i++) {
        double sum = 0;
        for (int term = 0; term < mix.count; term++) sum += mix.weights[term] * mix.terms[term][i];
        if (channel->property == RS_WEIGHTS)
            rig->weights.items[channel->target + i] =
                (float)fmin(fmax(sum, -RS_MAX_POSED_COORDINATE), RS_MAX_POSED_COORDINATE);
        else if (channel->property == RS_PARAMETERS)
            rig->parameter_sets.items[channel->target].now.numbers[channel->first_number + i] =
                fmin(fmax(sum, -FLT_MAX), FLT_MAX);
        else if (channel->property == RS_VISIBILITY)
            rig->nodes.items[channel->target].hidden = sum == 0;
        else
            rig->nodes.items[channel->target].now.values[channel->property][i] = sum;
    }
}
