#include "io/obj/images.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "io/files/path.h"

/* MTL gives heights no unit. From black to white is taken as this part of the image's width. */
static const double BUMP_DEPTH = 0.01;

static size_t texel_count(const rs_image_data *image) {
    return (size_t)image->width * image->height;
}

/* ---- Loading -------------------------------------------------------------------------------- */

static bool warn_and_skip(const rs_mtl_images *images, rs_mtl_source *source,
                          const rs_error *cause) {
    if (cause->status == RS_ERR_MEMORY) {
        *images->reader->err = *cause;
        return false;
    }
    rs_warn(images->reader, "%s; drawing without this texture", cause->message);
    rs_reader_reject(images->reader, source->name);
    source->missing = true;
    images->reader->scene->missing_textures++;
    return true;
}

/* The format says from the library's folder, but some exporters mean the model's. */
static bool open_source(const rs_mtl_images *images, const char *library, const char *file) {
    rs_image_job *job = &images->jobs.items[images->jobs.count - 1];
    rs_mtl_source *source = &images->sources.items[images->jobs.count - 1];
    rs_reader from_library = *images->reader;
    from_library.path = library;
    rs_error cause, second;
    if (rs_reader_search_image(&from_library, file, &job->encoded, &source->name, &cause))
        return true;
    if (cause.status == RS_ERR_MEMORY) return warn_and_skip(images, source, &cause);
    return rs_reader_search_image(images->reader, file, &job->encoded, &source->name, &second) ||
           warn_and_skip(images, source, second.status == RS_ERR_MEMORY ? &second : &cause);
}

static bool request(rs_mtl_images *images, const char *library, rs_mtl_map *map, bool linear) {
    rs_error *err = images->reader->err;
    const size_t size = strlen(library) + strlen(map->file) + 4;
    char *key = rs_alloc(size, 1, err);
    if (!key) return false;
    (void)snprintf(key, size, "%d%s\n%s", linear, library, map->file);
    const bool ok = rs_names_number(&images->source_numbers, key, size, &map->source, err);
    free(key);
    if (!ok || map->source < images->jobs.count) return ok;
    return RS_LIST_PUSH(&images->sources, (rs_mtl_source){0}, err) &&
           RS_LIST_PUSH(&images->jobs, ((rs_image_job){.linear = linear, .intermediate = true}),
                        err) &&
           open_source(images, library, map->file);
}

static bool request_maps(rs_mtl_images *images, rs_mtl *material) {
    for (int kind = 0; kind < RS_MAP_KINDS; kind++) {
        rs_mtl_map *map = &material->maps[kind];
        /* Opacity counts as colour, so that one file for both is decoded once. */
        const bool linear =
            kind != RS_MAP_DIFFUSE && kind != RS_MAP_OPACITY && kind != RS_MAP_EMISSION;
        map->source = RS_OBJ_NONE;
        if (map->file && !request(images, material->library, map, linear)) return false;
    }
    const rs_mtl_map *diffuse = &material->maps[RS_MAP_DIFFUSE];
    if (diffuse->file && !material->maps[RS_MAP_OPACITY].file)
        images->jobs.items[diffuse->source].intermediate = false;
    return true;
}

static void inspect(void *context, size_t index) {
    const rs_mtl_images *images = context;
    const rs_image_data *image = &images->jobs.items[index].image;
    const int tint = 24; /* more than JPEG adds to grey */
    size_t clear = 0, tinted = 0;
    for (size_t i = 0; i < texel_count(image); i++) {
        const uint8_t *texel = image->texels + 4 * i;
        clear += texel[3] < 255;
        tinted += abs(texel[2] - texel[0]) + abs(texel[2] - texel[1]) > 2 * tint;
    }
    images->sources.items[index].has_alpha = clear > 0;
    images->sources.items[index].is_grey = tinted <= texel_count(image) / 2;
}

static bool decode(rs_mtl_images *images) {
    const rs_reader *reader = images->reader;
    const double cost = rs_images_cost(images->jobs.items, images->jobs.count);
    const rs_progress progress = rs_progress_part(rs_percent(reader->progress, RS_OBJ_REST_PERCENT),
                                                  cost, cost + images->cluster_cost);
    if (!rs_decode_images(reader->scene, images->jobs.items, images->jobs.count, progress,
                          reader->err))
        return false;
    for (size_t i = 0; i < images->jobs.count; i++) {
        rs_error *cause = &images->jobs.items[i].error;
        rs_mtl_source *source = &images->sources.items[i];
        if (source->missing || cause->status == RS_OK) continue;
        rs_error_prefix(cause, "%s", source->name);
        if (!warn_and_skip(images, source, cause)) return false;
    }
    rs_parallel_for(0, images->jobs.count, inspect, images);
    return true;
}

bool rs_mtl_images_load(rs_mtl_images *images, const rs_mtl_set *set) {
    for (size_t i = 0; i < set->count; i++)
        if (!request_maps(images, &set->materials[i])) return false;
    if (!decode(images)) return false;
    for (size_t i = 0; i < set->count; i++) {
        for (int kind = 0; kind < RS_MAP_KINDS; kind++) {
            uint32_t *source = &set->materials[i].maps[kind].source;
            if (*source < images->sources.count && images->sources.items[*source].missing)
                *source = RS_OBJ_NONE;
        }
    }
    return true;
}

/* ---- Making textures ------------------------------------------------------------------------ */

typedef struct canvas {
    rs_mtl_conversion conversion;
    const rs_image_data *sources[2];
    size_t width, height; /* the larger of the sources' */
    uint8_t *texels;
} canvas;

static const uint8_t *texel_of(const canvas *c, int source, size_t x, size_t y) {
    const rs_image_data *image = c->sources[source];
    if (image->width != c->width) x = x * image->width / c->width;
    if (image->height != c->height) y = y * image->height / c->height;
    return image->texels + 4 * (y * image->width + x);
}

static uint8_t value_of(const canvas *c, int source, size_t x, size_t y) {
    return texel_of(c, source, x, y)[c->conversion.channels[source]];
}

/* A normal map's +Y is the image's top. The image repeats. */
static void paint_normal(const canvas *c, size_t x, size_t y, uint8_t *texel) {
    const int left = value_of(c, 0, (x ? x : c->width) - 1, y);
    const int right = value_of(c, 0, x + 1 < c->width ? x + 1 : 0, y);
    const int above = value_of(c, 0, x, (y ? y : c->height) - 1);
    const int below = value_of(c, 0, x, y + 1 < c->height ? y + 1 : 0);
    const double slope = BUMP_DEPTH * (double)c->width / (2 * 255);
    double normal[3];
    rs_dvec3_store(normal,
                   rs_dnormalize((rs_dvec3){(left - right) * slope, (below - above) * slope, 1}));
    for (int i = 0; i < 3; i++) texel[i] = (uint8_t)(normal[i] * 127.5 + 128);
}

static void paint_row(void *context, size_t y) {
    const canvas *c = context;
    for (size_t x = 0; x < c->width; x++) {
        uint8_t *texel = c->texels + 4 * (y * c->width + x);
        memset(texel, 255, 4);
        if (c->conversion.method == RS_MTL_FROM_HEIGHTS) {
            paint_normal(c, x, y, texel);
        } else if (c->conversion.method == RS_MTL_PACKED) {
            texel[1] = value_of(c, 0, x, y);
            texel[2] = value_of(c, 1, x, y);
        } else {
            memcpy(texel, texel_of(c, 0, x, y), 3);
            texel[3] = value_of(c, 1, x, y);
        }
    }
}

static rs_image paint(const rs_mtl_images *images, rs_mtl_conversion conversion) {
    const rs_image_data white = {
        .width = 1, .height = 1, .texels = (uint8_t[]){255, 255, 255, 255}};
    canvas c = {.conversion = conversion};
    for (int i = 0; i < 2; i++) {
        const uint32_t source = conversion.sources[i];
        c.sources[i] = source == RS_OBJ_NONE ? &white : &images->jobs.items[source].image;
        if (c.sources[i]->width > c.width) c.width = c.sources[i]->width;
        if (c.sources[i]->height > c.height) c.height = c.sources[i]->height;
    }
    c.texels = rs_alloc(c.width * c.height, 4, images->reader->err);
    if (!c.texels) return (rs_image){0};
    rs_parallel_for(0, c.height, paint_row, &c);
    const rs_image_desc desc = {.width = (uint32_t)c.width,
                                .height = (uint32_t)c.height,
                                .rgba = c.texels,
                                .linear = conversion.method != RS_MTL_WITH_OPACITY};
    const rs_image texture = rs_scene_add_image(images->reader->scene, &desc, images->reader->err);
    free(c.texels);
    return texture;
}

/* The job keeps its view of the texels, for the conversions that come later. */
static rs_image adopt(const rs_mtl_images *images, uint32_t source) {
    rs_image_data image = images->jobs.items[source].image;
    images->sources.items[source].adopted = true;
    return rs_scene_adopt_image(images->reader->scene, &image, images->reader->err);
}

rs_image rs_mtl_images_make(rs_mtl_images *images, rs_mtl_conversion conversion) {
    rs_error *err = images->reader->err;
    if (conversion.method == RS_MTL_AS_IT_IS)
        conversion = (rs_mtl_conversion){.sources = {conversion.sources[0]}};
    uint32_t number;
    if (!rs_names_number(&images->conversion_numbers, &conversion, sizeof conversion, &number, err))
        return (rs_image){0};
    if (number < images->textures.count) return images->textures.items[number];
    const rs_image texture = conversion.method == RS_MTL_AS_IT_IS
                                 ? adopt(images, conversion.sources[0])
                                 : paint(images, conversion);
    return RS_LIST_PUSH(&images->textures, texture, err) ? texture : (rs_image){0};
}

void rs_mtl_images_free(rs_mtl_images *images) {
    for (size_t i = 0; i < images->jobs.count; i++) {
        rs_file_free(&images->jobs.items[i].encoded);
        if (!images->sources.items[i].adopted)
            rs_scene_discard_image(images->reader->scene, &images->jobs.items[i].image);
        free(images->sources.items[i].name);
    }
    free(images->jobs.items);
    free(images->sources.items);
    free(images->textures.items);
    rs_names_free(&images->source_numbers);
    rs_names_free(&images->conversion_numbers);
}
