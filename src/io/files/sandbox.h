/* The path sandbox: which files a model may open. docs/limits.md gives the rules. */
#ifndef RS_IO_FILES_SANDBOX_H
#define RS_IO_FILES_SANDBOX_H

#include <limits.h>

#include "base/memory.h"

/* The folder of a model or a scene file. */
typedef struct rs_folder {
    const char *file; /* its path, whose first `length` bytes name the folder */
    size_t length;
    int descriptor;
    char real[PATH_MAX]; /* absolute, with no links or dots, and ending in a slash */
} rs_folder;

bool rs_folder_open(rs_folder *folder, const char *file, rs_error *err);
void rs_folder_close(rs_folder *folder);

typedef struct rs_sandbox {
    RS_LIST(char *) allowed;   /* real paths, each ending in a slash */
    const rs_folder *model;    /* of the model being read; NULL in a scene file */
    const rs_folder *confined; /* of the caller's file, under rs_load_options.confine; or NULL */
    rs_error breach;           /* the first way out of `confined`, which fails the load */
} rs_sandbox;

bool rs_sandbox_create(rs_sandbox *sandbox, const rs_load_options *options, rs_error *err);
void rs_sandbox_destroy(rs_sandbox *sandbox);

static inline bool rs_sandbox_is_active(const rs_sandbox *sandbox) {
    return sandbox->model || sandbox->confined;
}

typedef enum rs_verdict {
    RS_PATH_INSIDE,
    RS_PATH_OUTSIDE, /* of the model's folder and those that are allowed */
    RS_PATH_BREACH,  /* of rs_load_options.confine; nothing outside was looked at */
    RS_PATH_INVALID  /* too long, or a loop of links; errno says which */
} rs_verdict;

enum {
    RS_PATH_IMAGE = 1,    /* it goes only to an image decoder, so sibling folders count too */
    RS_PATH_NO_FOLLOW = 2 /* a link at the end stands for itself */
};

/* Where `path` leads, in an active sandbox. It is absolute or starts with the folder of the file
 * being read. Neither the verdict nor `real` depends on whether the file exists. */
rs_verdict rs_sandbox_check(const rs_sandbox *sandbox, const char *path, unsigned flags,
                            char real[PATH_MAX]);

/* Opens the folder that holds `real`, through no link, so that one swapped in since the check leads
 * nowhere. Returns it and the file's name in it, or -1 with errno set. `real` is cut up. */
int rs_sandbox_open_parent(const rs_sandbox *sandbox, char *real, const char **name);

#endif
