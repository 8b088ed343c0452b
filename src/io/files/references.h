/* The lists behind rs_scene_reference and rs_scene_file, kept while a scene loads. */
#ifndef RS_IO_FILES_REFERENCES_H
#define RS_IO_FILES_REFERENCES_H

#include <sys/stat.h>

#include "scene/scene.h"

typedef struct rs_references {
    rs_scene *scene;
    struct json_t *indices;    /* in the scene's references, by path */
    struct json_t *files_read; /* their devices and inodes, as keys */
} rs_references;

bool rs_references_create(rs_references *list, rs_scene *scene, rs_error *err);
void rs_references_destroy(rs_references *list); /* the scene keeps what was listed */

/* Lists `path`, once. `status` is NULL unless the file was opened. A path that comes again keeps
 * its first status, and its state unless that was RS_REFERENCE_UNUSED. */
bool rs_references_add(rs_references *list, const char *path, rs_reference_state state,
                       const struct stat *status, rs_error *err);

/* Marks a file that was read, by the path that it was listed under. */
void rs_references_mark_unusable(rs_references *list, const char *path);

#endif
