#include "app/output/shots.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "app/cli/pattern.h"
#include "app/scene/flow.h"
#include "app/util/text.h"
#include "app/util/threads.h"

bool shot_path(const shot_names *names, int output, uint32_t view, char path[PATH_MAX]) {
    const views_file *file = names->views;
    const pattern_field fields[] = {{"view", .number = view_number(file, view)},
                                    {"frame", .number = names->frame},
                                    {"name", .text = file->names ? file->names[view] : "{name}"}};
    char name[PATH_MAX];
    return pattern_fill(names->patterns[output], fields, sizeof fields / sizeof *fields, name) &&
           (snprintf(path, PATH_MAX, "%s%s", names->folder, name) < PATH_MAX ||
            fail("the name is too long: %s%s", names->folder, name));
}

static bool check_formats(const options *opts, const char *const patterns[OUTPUT_COUNT]) {
    rs_error err;
    for (int i = 0; i < OUTPUT_COUNT; i++)
        if (patterns[i] && !rs_can_save(output_kinds[i].bit, patterns[i], &err))
            return fail("%s", err.message);
    const char *color = patterns[OUTPUT_COLOR] ? strrchr(patterns[OUTPUT_COLOR], '.') : NULL;
    if (color && strncasecmp(color, ".jp", 3) == 0 && !strchr(color, '/') &&
        opts->background.kind == RS_BACKGROUND_TRANSPARENT)
        return fail("JPEG has no transparency; use PNG, or another --background");
    const char *depth = patterns[OUTPUT_DEPTH] ? strrchr(patterns[OUTPUT_DEPTH], '.') : NULL;
    return !opts->given[FLAG_DEPTH_SCALE] || (depth && strcasecmp(depth, ".png") == 0) ||
           fail("--depth-scale applies only to depth that is saved as .png");
}

bool shots_check_usage(const options *opts, const char *const patterns[OUTPUT_COUNT]) {
    if (patterns[OUTPUT_ATTRIBUTE] && !opts->values_path)
        return fail("the attribute output needs --vertex-values FILE.npy");
    if (opts->values_path && !patterns[OUTPUT_ATTRIBUTE])
        return fail("--vertex-values applies only to the attribute output");
    return check_formats(opts, patterns) && flow_check_usage(opts, patterns[OUTPUT_FLOW]);
}

size_t shot_bytes(const rs_view *view, uint32_t attribute_channels) {
    size_t pixel_bytes = 0;
    for (int i = 0; i < OUTPUT_COUNT; i++)
        if (view->outputs & output_kinds[i].bit)
            pixel_bytes +=
                output_kinds[i].pixel_bytes * (i == OUTPUT_ATTRIBUTE ? attribute_channels : 1);
    return pixel_bytes * view->width * view->height;
}

uint32_t shots_that_fit(const shot_source *source, uint32_t first, size_t bytes) {
    const views_file *file = source->file;
    const rs_view view = view_sized(file, view_at(file, first), source->view);
    const size_t each = shot_bytes(&view, rs_scene_describe(source->scene).attribute_channels);
    const size_t room = each ? bytes / each : 1;
    uint32_t count = 1;
    for (; count < room && first + count < source->cameras->count; count++) {
        const rs_view next = view_sized(file, view_at(file, first + count), source->view);
        if (next.width != view.width || next.height != view.height) break;
    }
    return count;
}

/* A mask can have any length, and the floats that follow it must be aligned. */
static size_t room_for(const rs_buffer *image) {
    return (image->bytes + sizeof(float) - 1) / sizeof(float) * sizeof(float);
}

static bool make_room(shots *self, rs_error *err) {
    size_t bytes = 0;
    for (int i = 0; i < OUTPUT_COUNT; i++) bytes += room_for(&self->images[i]);
    if (bytes <= self->capacity) return true;
    free(self->memory);
    self->memory = malloc(bytes);
    self->capacity = self->memory ? bytes : 0;
    return self->memory ||
           fail_with(err, RS_ERR_MEMORY, "no memory for %zu bytes of images", bytes);
}

/* From the GPU of `renderer`, or else from host memory. */
static bool copy_images(shots *self, rs_renderer *renderer, rs_error *err) {
    if (!make_room(self, err)) return false;
    uint8_t *to = self->memory;
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        rs_buffer *image = &self->images[i];
        if (!image->bytes || image->data == to) {
            to += room_for(image);
            continue;
        }
        if (!renderer)
            memcpy(to, image->data, image->bytes);
        else if (!rs_renderer_read(renderer, output_kinds[i].bit, to, image->bytes, err))
            return false;
        image->data = to;
        image->on_device = false;
        to += room_for(image);
    }
    return true;
}

static bool render_turns(rs_renderer *renderer, const shot_source *source, uint32_t first,
                         uint32_t count, rs_error *err) {
    rs_view part = view_sized(source->file, view_at(source->file, first), source->view);
    rs_flow flow = part.flow ? *part.flow : (rs_flow){0};
    rs_camera *cameras = calloc(flow.cameras ? (size_t)2 * count : count, sizeof *cameras);
    if (!cameras) return fail_with(err, RS_ERR_MEMORY, "no memory for %u cameras", count);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t view = view_at(source->file, first + i);
        cameras[i] = source->cameras->cameras[view];
        if (flow.cameras) cameras[count + i] = flow.cameras[view];
    }
    if (flow.cameras) flow.cameras = cameras + count;
    if (part.flow) part.flow = &flow;
    const bool ok = rs_render_views(renderer, source->scene, &part, cameras, count, err);
    free(cameras);
    return ok;
}

bool shots_draw(shots *self, rs_renderer *renderer, const shot_source *source, uint32_t first,
                uint32_t count, rs_error *err) {
    memset(self->images, 0, sizeof self->images);
    self->first = first;
    if (!render_turns(renderer, source, first, count, err)) return false;
    bool on_device = false;
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        const rs_output bit = output_kinds[i].bit;
        if (source->view->outputs & bit &&
            !rs_renderer_output(renderer, bit, &self->images[i], err))
            return false;
        on_device |= self->images[i].on_device;
    }
    return !on_device || copy_images(self, renderer, err);
}

bool shots_keep(shots *self, rs_error *err) {
    return copy_images(self, NULL, err);
}

/* Its items are the views in turn, each with OUTPUT_COUNT places for an output. */
typedef struct saving {
    const shots *shots;
    const shot_names *names;
    rs_save_options options;
    atomic_size_t next, end; /* the latter drops to the first item that fails */
    pthread_mutex_t lock;
    rs_error *err;
} saving;

static bool save_item(const saving *job, size_t item, rs_error *err) {
    const int output = (int)(item % OUTPUT_COUNT);
    const uint32_t view = (uint32_t)(item / OUTPUT_COUNT);
    rs_buffer image = job->shots->images[output];
    if (!image.bytes) return true;
    image.bytes /= image.views;
    image.data = (const uint8_t *)image.data + view * image.bytes;
    image.views = 1;
    image.batch_of_one = false; /* every view has a file of its own */
    char path[PATH_MAX];
    if (!shot_path(job->names, output, view_at(job->names->views, job->shots->first + view), path))
        return fail_with(err, RS_ERR_LIMIT, "an output's name is too long");
    return rs_buffer_save(&image, output_kinds[output].bit, path, &job->options, err);
}

static void *save_items(void *argument) {
    saving *job = argument;
    for (size_t item; (item = job->next++) < job->end;) {
        rs_error err;
        if (save_item(job, item, &err)) continue;
        pthread_mutex_lock(&job->lock);
        if (item < job->end) {
            job->end = item;
            *job->err = err;
        }
        pthread_mutex_unlock(&job->lock);
    }
    return NULL;
}

bool shots_save(const shots *self, const shot_names *names, const options *opts, uint32_t threads,
                rs_error *err) {
    uint32_t views = 0, files = 0;
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        if (self->images[i].views) views = self->images[i].views;
        files += self->images[i].views;
    }
    const size_t items = (size_t)views * OUTPUT_COUNT;
    saving job = {self, names, {.depth_scale = opts->depth_scale, .jpeg_quality = opts->quality},
                  0,    items, PTHREAD_MUTEX_INITIALIZER,
                  err};
    run_on_threads(threads < files ? threads : files, save_items, &job);
    return job.end == items;
}

void shots_free(shots *self) {
    free(self->memory);
    *self = (shots){0};
}
