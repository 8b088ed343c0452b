/* The files that Assimp sees. Each comes from the parent once, however often it is opened. */
#include <assimp/cfileio.h>
#include <stdlib.h>

#include "model.h"

typedef struct known_file {
    struct known_file *next;
    rs_bytes bytes;
    char name[];
} known_file;

typedef struct open_file {
    struct aiFile callbacks; /* first, so that Assimp's pointer is ours */
    rs_bytes bytes;
    size_t at;
} open_file;

static known_file *known_files;

static size_t read_items(struct aiFile *handle, char *to, size_t size, size_t count) {
    open_file *file = (open_file *)handle;
    const size_t left = size ? (file->bytes.size - file->at) / size : 0;
    if (count > left) count = left;
    if (count) memcpy(to, file->bytes.data + file->at, count * size);
    file->at += count * size;
    return count;
}

static size_t write_nothing(struct aiFile *handle, const char *from, size_t size, size_t count) {
    (void)handle, (void)from, (void)size, (void)count;
    return 0;
}

static void flush_nothing(struct aiFile *handle) {
    (void)handle;
}

static size_t tell(struct aiFile *handle) {
    return ((open_file *)handle)->at;
}

static size_t size_of(struct aiFile *handle) {
    return ((open_file *)handle)->bytes.size;
}

/* A step backwards arrives as a huge offset, which wraps. */
static enum aiReturn seek(struct aiFile *handle, size_t offset, enum aiOrigin origin) {
    open_file *file = (open_file *)handle;
    if (origin == aiOrigin_CUR) offset += file->at;
    if (origin == aiOrigin_END) offset += file->bytes.size;
    if (offset > file->bytes.size) return aiReturn_FAILURE;
    file->at = offset;
    return aiReturn_SUCCESS;
}

static void remember(const char *name, rs_bytes bytes) {
    const size_t size = strlen(name) + 1;
    known_file *file = malloc(sizeof *file + size);
    if (!file) _Exit(EXIT_FAILURE);
    *file = (known_file){.next = known_files, .bytes = bytes};
    memcpy(file->name, name, size);
    known_files = file;
}

static rs_bytes contents(const char *name) {
    for (const known_file *file = known_files; file; file = file->next)
        if (strcmp(file->name, name) == 0) return file->bytes;
    rs_parent_send((rs_assimp_message){.kind = RS_ASSIMP_OPEN}, name);
    remember(name, rs_parent_receive_file());
    return known_files->bytes;
}

static struct aiFile *open_named(struct aiFileIO *io, const char *name, const char *mode) {
    (void)io;
    const rs_bytes bytes = mode[0] == 'r' ? contents(name) : (rs_bytes){0};
    if (!bytes.data) return NULL;
    open_file *file = malloc(sizeof *file);
    if (!file) _Exit(EXIT_FAILURE); /* NULL would pass for a missing file */
    *file = (open_file){
        .callbacks = {read_items, write_nothing, tell, size_of, seek, flush_nothing, NULL},
        .bytes = bytes};
    return &file->callbacks;
}

static void close_file(struct aiFileIO *io, struct aiFile *handle) {
    (void)io;
    free(handle);
}

struct aiFileIO *rs_assimp_files(const char *model_name, rs_bytes model) {
    static struct aiFileIO callbacks = {open_named, close_file, NULL};
    remember(model_name, model);
    return &callbacks;
}
