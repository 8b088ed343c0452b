#include "io/image/read.h"

#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "io/image/decoder.h"

/* TGA is last, because it has no signature. */
static const rs_image_decoder *const decoders[] = {
    &rs_png_decoder,  &rs_jpeg_decoder, &rs_webp_decoder, &rs_bmp_decoder,
    &rs_tiff_decoder, &rs_gif_decoder,  &rs_exr_decoder,  &rs_tga_decoder};

static const char *why_unknown(rs_bytes file) {
    if (file.size == 0) return "the image is empty";
    if (file.size >= 7 && memcmp(file.data, "\xabKTX 20", 7) == 0)
        return "KTX2 images are not read, so convert it to PNG";
    return "not a PNG, JPEG, WebP, TIFF, GIF, OpenEXR, TGA or BMP image";
}

static const rs_image_decoder *find_decoder(rs_bytes file, rs_error *err) {
    for (size_t i = 0; i < RS_COUNT_OF(decoders); i++)
        if (decoders[i]->recognizes(file)) return decoders[i];
    rs_error_set(err, RS_ERR_FORMAT, "%s", why_unknown(file));
    return NULL;
}

static bool check_size(const rs_image_data *image, rs_error *err) {
    if (image->width > RS_MAX_IMAGE_SIZE || image->height > RS_MAX_IMAGE_SIZE)
        return rs_fail(err, RS_ERR_LIMIT, "the image is %ux%u; the limit is %d pixels a side",
                       image->width, image->height, RS_MAX_IMAGE_SIZE);
    return (image->width && image->height) || rs_image_damaged("it has no pixels", err);
}

/* Sets the image's size, and returns the decoder for the rest. */
static const rs_image_decoder *read_header(rs_bytes file, rs_image_data *image, rs_error *err) {
    const rs_image_decoder *decoder = find_decoder(file, err);
    const bool ok = decoder && decoder->read_size(file, image, err) && check_size(image, err);
    return ok ? decoder : NULL;
}

bool rs_read_image_size(rs_bytes file, rs_image_data *image, rs_error *err) {
    return read_header(file, image, err);
}

static bool decode_level(rs_bytes file, bool linear, rs_image_data *image, rs_error *err) {
    *image = (rs_image_data){.linear = linear};
    const rs_image_decoder *decoder = read_header(file, image, err);
    if (decoder && decoder->decode(file, image, err)) return true;
    free(image->texels);
    *image = (rs_image_data){0};
    return false;
}

bool rs_decode_first_level(rs_bytes file, rs_image_data *image, rs_error *err) {
    return decode_level(file, false, image, err);
}

static bool decode(rs_bytes file, bool linear, rs_image_data *image, rs_error *err) {
    if (!decode_level(file, linear, image, err)) return false;
    rs_image_data_finish(image);
    return true;
}

static double cost_of(const rs_image_job *job) {
    const double per_texel = 20;
    rs_image_data image = {0};
    return read_header(job->encoded, &image, NULL) ? per_texel * image.width * image.height : 0;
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
    if (decode(job->encoded, job->linear, &job->image, &job->error) && all->scene &&
        !job->intermediate)
        rs_scene_announce_image(all->scene, &job->image);
    (void)rs_progress_spend(rs_progress_part(all->progress, cost_of(job), all->cost), NULL);
}

bool rs_decode_images(rs_scene *scene, rs_image_job *jobs, size_t count, rs_progress progress,
                      rs_error *err) {
    batch all = {scene, jobs, progress, rs_images_cost(jobs, count)};
    return rs_parallel_step(0, count, run_job, &all, rs_percent(progress, 0), err);
}
