#include "io/cameras/list.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/files/unicode.h"
#include "io/scene_file/lens.h"
#include "scene/camera.h"

enum { PANORAMA_HEIGHT = 1024 };

void rs_views_free(rs_views *views) {
    free(views->entries.items);
    free(views->lenses.items);
    free(views->names.items);
}

bool rs_check_view_count(uint64_t count, rs_error *err) {
    return count <= RS_MAX_VIEWS ||
           rs_fail(err, RS_ERR_LIMIT, "there are %llu views; the limit is %d",
                   (unsigned long long)count, RS_MAX_VIEWS);
}

bool rs_views_convert(const rs_views *views, const rs_opencv_camera *opencv, rs_camera *camera,
                      rs_error *err) {
    if (!rs_camera_from_opencv(opencv, camera, err)) return false;
    if (!views->sized_by_caller || (opencv->lens && rs_is_panorama_model(opencv->lens->model)))
        return true;
    const double across = (double)views->width / opencv->width;
    const double down = (double)views->height / opencv->height;
    if (fabs(across - down) > 1.0 / opencv->width + 1.0 / opencv->height) /* a pixel's rounding */
        return rs_fail(err, RS_ERR_FORMAT,
                       "its intrinsics are for %ux%u, which cannot be scaled to %ux%u",
                       opencv->width, opencv->height, views->width, views->height);
    camera->stretch *= across / down;
    camera->skew *= across / down;
    return true;
}

static bool same_lens(const rs_lens *a, const rs_lens *b) {
    for (size_t i = 0; i < RS_COUNT_OF(a->parameters); i++)
        if (a->parameters[i] != b->parameters[i]) return false;
    return a->model == b->model;
}

/* Views that share a lens mostly follow one another. */
static bool keep_lens(rs_views *views, const rs_lens *lens, size_t *place, rs_error *err) {
    const size_t count = views->lenses.count;
    const bool known = count > 0 && same_lens(&views->lenses.items[count - 1], lens);
    *place = known ? count - 1 : count;
    return known || RS_LIST_PUSH(&views->lenses, *lens, err);
}

static bool keep_name(rs_views *views, const char *name, size_t *place, rs_error *err) {
    size_t size;
    uint8_t *utf8 = rs_to_utf8((rs_bytes){(const uint8_t *)name, strlen(name) + 1}, &size, err);
    *place = views->names.count;
    const bool ok = utf8 && RS_LIST_RESERVE(&views->names, *place + size, err);
    if (ok) {
        memcpy(views->names.items + *place, utf8, size);
        views->names.count += size;
    }
    free(utf8);
    return ok;
}

bool rs_views_add(rs_views *views, const rs_camera *camera, rs_camera_info info, rs_error *err) {
    if (views->width == 0) {
        views->width = info.width;
        views->height = info.height;
    }
    rs_views_entry entry = {*camera, .info = info};
    return rs_camera_resolve(&entry.camera, err) &&
           (!entry.camera.lens || keep_lens(views, entry.camera.lens, &entry.lens, err)) &&
           keep_name(views, info.name ? info.name : "", &entry.name, err) &&
           RS_LIST_PUSH(&views->entries, entry, err);
}

bool rs_views_add_opencv(rs_views *views, const rs_opencv_camera *opencv, const char *name,
                         uint32_t number, rs_error *err) {
    rs_camera camera;
    const rs_camera_info info = {name, number, opencv->width, .height = opencv->height};
    return rs_views_convert(views, opencv, &camera, err) && rs_views_add(views, &camera, info, err);
}

bool rs_views_leave_out(rs_views *views, uint32_t number) {
    if (views->lost_count < RS_LOST_VIEWS_NAMED) views->lost[views->lost_count] = number;
    views->lost_count++;
    return true;
}

void rs_views_warn(rs_views *views, const char *format, ...) {
    if (views->warning_count == RS_MAX_VIEWS_WARNINGS) return;
    rs_error *warning = &views->warnings[views->warning_count];
    char text[sizeof warning->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    rs_error_set(warning, RS_OK, "%s: %s", views->files[0], text);
    for (const rs_error *earlier = views->warnings; earlier < warning; earlier++)
        if (strcmp(earlier->message, warning->message) == 0) return;
    views->warning_count++;
}

void rs_set_panorama_intrinsics(rs_opencv_camera *opencv, const rs_views *views) {
    if (opencv->width == 0 && views) {
        opencv->width = views->width ? views->width : 2 * PANORAMA_HEIGHT;
        opencv->height = views->height ? views->height : PANORAMA_HEIGHT;
    }
    opencv->fx = opencv->width / (2 * M_PI);
    opencv->fy = opencv->height / M_PI;
    opencv->cx = (opencv->width - 1.0) / 2;
    opencv->cy = (opencv->height - 1.0) / 2;
    opencv->skew = 0;
}

static void warn_of_lost_views(rs_views *views) {
    const uint32_t count = views->lost_count;
    char numbers[RS_LOST_VIEWS_NAMED * sizeof ", 4294967295"] = "";
    for (uint32_t i = 0; i < count && i < RS_LOST_VIEWS_NAMED; i++) {
        const size_t used = strlen(numbers);
        (void)snprintf(numbers + used, sizeof numbers - used, "%s%u", i ? ", " : "",
                       views->lost[i]);
    }
    if (count == 1) rs_views_warn(views, "view %s is left out, as its pose is not finite", numbers);
    if (count > 1)
        rs_views_warn(views, "%u views are left out, as their poses are not finite: %s%s", count,
                      numbers, count > RS_LOST_VIEWS_NAMED ? " and more" : "");
}

/* A list's block holds its cameras, their info, its lenses, these, and then all text. */
typedef struct list_notes {
    const char *files[3], *warnings[RS_MAX_VIEWS_WARNINGS + 1];
} list_notes;

static const char *append_text(char **end, const char *text) {
    const char *start = *end;
    *end = stpcpy(*end, text) + 1;
    return start;
}

static size_t size_of_text(const rs_views *views) {
    size_t size = views->names.count + views->warning_count * sizeof views->warnings->message;
    for (int i = 0; i < 2 && views->files[i]; i++) size += strlen(views->files[i]) + 1;
    return size;
}

static void fill_views(const rs_views *views, const rs_lens *lenses, const char *names,
                       rs_camera_info *info, rs_camera_list *list) {
    bool sizes_differ = false;
    for (size_t i = 0; i < views->entries.count; i++) {
        const rs_views_entry *entry = &views->entries.items[i];
        list->cameras[i] = entry->camera;
        if (entry->camera.lens) list->cameras[i].lens = lenses + entry->lens;
        info[i] = entry->info;
        info[i].name = names + entry->name;
        if (views->sized_by_caller || info[i].width == 0) {
            info[i].width = views->width;
            info[i].height = views->height;
        }
        sizes_differ |= info[i].width != views->width || info[i].height != views->height;
    }
    list->width = sizes_differ ? 0 : views->width;
    list->height = sizes_differ ? 0 : views->height;
}

bool rs_views_finish(rs_views *views, rs_camera_list *list, rs_error *err) {
    const size_t count = views->entries.count, lens_count = views->lenses.count;
    if (count == 0)
        return rs_fail(err, RS_ERR_FORMAT, "%s",
                       views->lost_count ? "no view has a pose that is finite"
                                         : "there are no cameras");
    warn_of_lost_views(views);
    rs_camera *cameras =
        rs_alloc(count * (sizeof(rs_camera) + sizeof(rs_camera_info)) +
                     lens_count * sizeof(rs_lens) + sizeof(list_notes) + size_of_text(views),
                 1, err);
    if (!cameras) return false;
    rs_camera_info *info = (rs_camera_info *)(cameras + count);
    rs_lens *lenses = (rs_lens *)(info + count);
    list_notes *notes = (list_notes *)(lenses + lens_count);
    char *names = (char *)(notes + 1),
         *end = mempcpy(names, views->names.items, views->names.count);
    for (size_t i = 0; i < lens_count; i++) lenses[i] = views->lenses.items[i];
    for (int i = 0; i < 2 && views->files[i]; i++)
        notes->files[i] = append_text(&end, views->files[i]);
    for (uint32_t i = 0; i < views->warning_count; i++)
        notes->warnings[i] = append_text(&end, views->warnings[i].message);
    *list = (rs_camera_list){cameras,      (uint32_t)count,       .convention = views->convention,
                             .info = info, .files = notes->files, .warnings = notes->warnings};
    fill_views(views, lenses, names, info, list);
    return rs_check_view_numbers(list, err);
}

static int by_number(const void *a, const void *b) {
    const uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

bool rs_check_view_numbers(const rs_camera_list *list, rs_error *err) {
    uint32_t *numbers = rs_alloc(list->count, sizeof *numbers, err);
    if (!numbers) return false;
    for (uint32_t i = 0; i < list->count; i++) numbers[i] = list->info[i].number;
    qsort(numbers, list->count, sizeof *numbers, by_number);
    bool ok = true;
    for (uint32_t i = 1; ok && i < list->count; i++)
        ok = numbers[i] != numbers[i - 1] ||
             rs_fail(err, RS_ERR_ARGUMENT, "two views have the number %u", numbers[i]);
    free(numbers);
    return ok;
}

void rs_camera_list_free(rs_camera_list *list) {
    if (!list) return;
    free(list->cameras);
    *list = (rs_camera_list){0};
}
