#include "io/image/read.h"

#include <errno.h>
#include <limits.h>
#include <stb_image.h>
#include <stdlib.h>
#include <string.h>
#include <webp/decode.h>

#include "base/parallel.h"
#include "io/image_cut.h"
#include "io/jpeg_tables.h"

static bool is_webp(rs_bytes encoded) {
    return encoded.size >= 12 && memcmp(encoded.data, "RIFF", 4) == 0 &&
           memcmp(encoded.data + 8, "WEBP", 4) == 0;
}

static bool read_header(rs_bytes encoded, int *width, int *height) {
    if (encoded.size == 0 || encoded.size > INT_MAX) return false;
    return is_webp(encoded)
               ? WebPGetInfo(encoded.data, encoded.size, width, height)
               : stbi_info_from_memory(encoded.data, (int)encoded.size, width, height, NULL);
}

/* From the header alone, so that a small file cannot make the decoder allocate gigabytes. */
static bool check_size(rs_bytes encoded, rs_error *err) {
    if (encoded.size == 0) return rs_fail(err, RS_ERR_FORMAT, "the image is empty");
    if (encoded.size > INT_MAX)
        return rs_fail(err, RS_ERR_LIMIT, "the image takes %zu bytes; the limit is 2 GiB",
                       encoded.size);
    if (!rs_check_jpeg_tables(encoded, err)) return false;
    int width = 0, height = 0; /* a BMP that starts at the top has a negative height */
    if (!read_header(encoded, &width, &height))
        return rs_fail(err, RS_ERR_FORMAT,
                       "not a PNG, JPEG, WebP, TGA or BMP image of at most %d pixels a side",
                       RS_MAX_IMAGE_SIZE);
    if (llabs(width) > RS_MAX_IMAGE_SIZE || llabs(height) > RS_MAX_IMAGE_SIZE)
        return rs_fail(err, RS_ERR_LIMIT, "the image is %lldx%lld; the limit is %d pixels a side",
                       llabs(width), llabs(height), RS_MAX_IMAGE_SIZE);
    return !rs_image_is_cut(encoded, abs(width), abs(height)) ||
           rs_fail(err, RS_ERR_FORMAT,
                   "the image is truncated: %zu bytes cannot hold its %dx%d pixels", encoded.size,
                   abs(width), abs(height));
}

static bool out_of_memory(rs_error *err) {
    return rs_fail(err, RS_ERR_MEMORY, "out of memory while decoding the image");
}

static bool decoder_failed(rs_error *err) {
    const char *reason = stbi_failure_reason(); /* this thread's */
    return rs_fail(err, RS_ERR_FORMAT, "the image is damaged or truncated (%s)",
                   reason && *reason ? reason : "no reason given");
}

static bool decode_webp(rs_bytes encoded, bool linear, rs_image_data *image, rs_error *err) {
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config))
        return rs_fail(err, RS_ERR_FORMAT, "libwebp is not the version that rastrum was built for");
    config.output.colorspace = MODE_RGBA;
    const VP8StatusCode status = WebPDecode(encoded.data, encoded.size, &config);
    if (status == VP8_STATUS_OUT_OF_MEMORY) return out_of_memory(err);
    if (status != VP8_STATUS_OK)
        return rs_fail(err, RS_ERR_FORMAT, "the WebP image is %s",
                       config.input.has_animation ? "animated" : "damaged or truncated");
    const rs_image_desc desc = {.width = (uint32_t)config.output.width,
                                .height = (uint32_t)config.output.height,
                                .rgba = config.output.u.RGBA.rgba,
                                .linear = linear};
    const bool ok = rs_image_data_create(&desc, image, err);
    WebPFreeDecBuffer(&config.output);
    return ok;
}

static bool decode(rs_bytes encoded, bool linear, rs_image_data *image, rs_error *err) {
    if (!check_size(encoded, err)) return false;
    if (is_webp(encoded)) return decode_webp(encoded, linear, image, err);
    int width = 0, height = 0, channels = 0;
    /* Asking for four channels widens grey and palette images, and narrows 16-bit ones. */
    uint8_t *rgba =
        stbi_load_from_memory(encoded.data, (int)encoded.size, &width, &height, &channels, 4);
    if (!rgba) return decoder_failed(err);
    const rs_image_desc desc = {
        .width = (uint32_t)width, .height = (uint32_t)height, .rgba = rgba, .linear = linear};
    const bool ok = rs_image_data_create(&desc, image, err);
    stbi_image_free(rgba);
    return ok;
}

static double cost_of(const rs_image_job *job) {
    const double per_texel = 20;
    int width = 0, height = 0;
    if (!rs_check_jpeg_tables(job->encoded, NULL) || !read_header(job->encoded, &width, &height))
        return 0;
    return per_texel * fabs((double)width * height);
}

double rs_images_cost(const rs_image_job *jobs, size_t count) {
    double cost = 0;
    for (size_t i = 0; i < count; i++) cost += cost_of(&jobs[i]);
    return cost;
}

typedef struct batch {
    rs_scene *scene;
    rs_image_job *jobs;
    rs_progress progress;
    double cost;
} batch;

static void run_job(void *context, size_t index) {
    const batch *all = context;
    rs_image_job *job = &all->jobs[index];
    job->error = (rs_error){0};
    errno = 0;
    if (!decode(job->encoded, job->linear, &job->image, &job->error)) {
        job->image = (rs_image_data){0};
        if (errno == ENOMEM) (void)out_of_memory(&job->error); /* stb may blame the file */
    } else if (all->scene && !job->ingredient) {
        rs_scene_announce_image(all->scene, &job->image);
    }
    (void)rs_progress_spend(rs_progress_part(all->progress, cost_of(job), all->cost), NULL);
}

bool rs_decode_images(rs_scene *scene, rs_image_job *jobs, size_t count, rs_progress progress,
                      rs_error *err) {
    batch all = {scene, jobs, progress, rs_images_cost(jobs, count)};
    return rs_parallel_step(0, count, run_job, &all, rs_percent(progress, 0), err);
}
