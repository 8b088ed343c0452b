#include "io/files/references.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>

static bool out_of_memory(rs_error *err) {
    return rs_fail(err, RS_ERR_MEMORY, "out of memory for the list of files");
}

bool rs_references_create(rs_references *list, rs_scene *scene, rs_error *err) {
    *list = (rs_references){scene, json_object(), json_object()};
    return (list->indices && list->files_read) || out_of_memory(err);
}

void rs_references_destroy(rs_references *list) {
    json_decref(list->indices);
    json_decref(list->files_read);
}

static rs_reference_info *find(const rs_references *list, const char *path) {
    const json_t *index = json_object_get(list->indices, path);
    return index ? &list->scene->references.items[json_integer_value(index)] : NULL;
}

static rs_reference_info *append(rs_references *list, const char *path, rs_error *err) {
    rs_scene *scene = list->scene;
    const size_t index = scene->references.count;
    const rs_reference_info added = {.path = rs_scene_keep_string(scene, path, err),
                                     .state = RS_REFERENCE_UNUSED};
    if (!added.path || !RS_LIST_PUSH(&scene->references, added, err)) return NULL;
    if (json_object_set_new_nocheck(list->indices, path, json_integer((json_int_t)index)) == 0)
        return &scene->references.items[index];
    (void)out_of_memory(err);
    return NULL;
}

/* For rs_scene_file, under the first of the paths that lead to the file. */
static bool list_as_read(rs_references *list, const rs_reference_info *file, rs_error *err) {
    char key[40];
    (void)snprintf(key, sizeof key, "%" PRIx64 ":%" PRIx64, file->device, file->inode);
    if (json_object_get(list->files_read, key)) return true;
    if (json_object_set_new_nocheck(list->files_read, key, json_true()) != 0)
        return out_of_memory(err);
    return RS_LIST_PUSH(&list->scene->files, file->path, err);
}

bool rs_references_add(rs_references *list, const char *path, rs_reference_state state,
                       const struct stat *status, rs_error *err) {
    rs_reference_info *info = find(list, path);
    if (!info && !(info = append(list, path, err))) return false;
    /* One file may be refused as a buffer and read as an image. */
    if (info->state != RS_REFERENCE_UNUSED && (info->opened || !status)) return true;
    info->state = state;
    if (!status) return true;
    info->opened = true;
    info->size = (uint64_t)status->st_size;
    info->modified_ns = (int64_t)((uint64_t)status->st_mtim.tv_sec * 1000000000 +
                                  (uint64_t)status->st_mtim.tv_nsec);
    info->device = status->st_dev;
    info->inode = status->st_ino;
    return state != RS_REFERENCE_READ || list_as_read(list, info, err);
}

void rs_references_mark_unusable(rs_references *list, const char *path) {
    rs_reference_info *info = find(list, path);
    if (info) info->state = RS_REFERENCE_UNUSABLE;
}
