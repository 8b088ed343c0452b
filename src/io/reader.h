/* What every file reader is given, and the readers. */
#ifndef RS_IO_READER_H
#define RS_IO_READER_H

#include "base/file.h"
#include "scene/scene.h"

typedef struct rs_reader {
    rs_scene *scene; /* appended to, and discarded after a failure, so nothing is undone */
    const rs_load_options *options; /* never NULL */
    struct rs_references *references;
    struct rs_sandbox *sandbox;
    const char *path;         /* for a reader, without the .gz of a packed file */
    const char *whole_path;   /* with it */
    bool has_text_references; /* the files that it refers to are text, unless they are images */
    rs_bytes bytes;           /* the whole file, unpacked, and in UTF-8 if it was in UTF-16 */
    rs_error *err;            /* never NULL; the path is put before a reader's message */
    /* This file's share of the load. What a reader does not spend goes to building clusters. */
    rs_progress progress;
} rs_reader;

/* Passes "PATH: message" to the user's callback. For the loading thread only. */
RS_PRINTF(2) void rs_warn(const rs_reader *reader, const char *format, ...);

/* Reads a file that `reader`'s file refers to. The sandbox must allow it. A relative one
 * starts from that file's folder. A URL is a failure, and so is a Git LFS pointer or a web page in
 * the file's place. `path`, unless NULL, receives the file's path, to be freed. `err` is not NULL.
 */
bool rs_reader_open(const rs_reader *reader, const char *reference, rs_bytes *file, char **path,
                    rs_error *err);

/* Lists a file that was opened, by the path that came with it, as unusable. Accepts NULL. */
void rs_reader_reject(const rs_reader *reader, const char *path);

/* Appends the model that `reader`'s file refers to, read by the reader that its name calls for. A
 * scene file is refused. */
bool rs_reader_include(const rs_reader *reader, const char *reference);

/* Rough nanoseconds on one core that the file referred to will take, clusters included. */
double rs_reader_cost(const rs_reader *reader, const char *reference);

/* The text after the mark that some editors put first in UTF-8, if it is there. */
rs_bytes rs_skip_byte_order_mark(rs_bytes text);

bool rs_read_gltf(const rs_reader *reader); /* and GLB */
bool rs_read_obj(const rs_reader *reader);
bool rs_read_ply(const rs_reader *reader);
bool rs_read_stl(const rs_reader *reader);
bool rs_read_off(const rs_reader *reader);
bool rs_read_3mf(const rs_reader *reader);
bool rs_read_xyz(const rs_reader *reader); /* and PTS */
bool rs_read_pcd(const rs_reader *reader);
bool rs_read_las(const rs_reader *reader); /* and LAZ */
bool rs_read_splat(const rs_reader *reader);
bool rs_read_spz(const rs_reader *reader); /* with any gzip unpacked */
bool rs_read_zipped_sog(const rs_reader *reader);
bool rs_read_loose_sog(const rs_reader *reader);
bool rs_read_with_assimp(const rs_reader *reader);
bool rs_read_scene_file(const rs_reader *reader);

#define RS_SOG_META "meta.json"

/* Whether JSON is that file, under any name, rather than a scene file. */
bool rs_is_sog_meta(rs_bytes file);

/* Fails, with the scenes that there are, if no file had the one that the options ask for. */
bool rs_check_gltf_scene(const rs_reader *reader);

bool rs_built_with_assimp(void);
bool rs_built_with_laszip(void);

#endif
