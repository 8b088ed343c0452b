/* Opens Assimp, and lets it see files only as any reader does. */
#include <assimp/cfileio.h>
#include <assimp/postprocess.h>
#include <dlfcn.h>
#include <jansson.h>
#include <stdlib.h>
#include <strings.h>

#include "io/assimp/model.h"
#include "io/path.h"
#include "io/stand_in.h"

/* ---- Files ---------------------------------------------------------------------------------- */

typedef struct file_system {
    struct aiFileIO callbacks; /* first, so that Assimp's pointer is ours */
    const rs_reader *reader;
    const char *name;  /* the model's, without its folder, from which references start */
    rs_error *refusal; /* of the first reference that could not be opened */
} file_system;

typedef struct open_file {
    struct aiFile callbacks; /* likewise */
    rs_bytes bytes, owned;
    size_t at;
} open_file;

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

static struct aiFile *open_named(struct aiFileIO *io, const char *name, const char *mode) {
    const file_system *files = (file_system *)io;
    if (mode[0] != 'r') return NULL;
    rs_error why;
    open_file *file = rs_alloc(1, sizeof *file, &why);
    const bool is_model = strcmp(name, files->name) == 0;
    if (!file || (!is_model && !rs_reader_search(files->reader, name, &file->owned, NULL, &why))) {
        if (files->refusal->status == RS_OK) *files->refusal = why;
        free(file);
        return NULL;
    }
    file->bytes = is_model ? files->reader->bytes : file->owned;
    file->callbacks =
        (struct aiFile){read_items, write_nothing, tell, size_of, seek, flush_nothing, NULL};
    return &file->callbacks;
}

static void close_file(struct aiFileIO *io, struct aiFile *handle) {
    (void)io;
    if (handle) rs_file_unmap(&((open_file *)handle)->owned);
    free(handle);
}

/* ---- The log -------------------------------------------------------------------------------- */

/* Only its log tells that Assimp left out a face or changed an index. */
typedef struct complaints {
    pthread_t thread; /* the log is the whole process's */
    size_t count;
    rs_error first;
} complaints;

static bool is_harmless(const char *text) {
    return strstr(text, "no material assigned") || strstr(text, "ignoring additional") ||
           strstr(text, "animation track");
}

/* A line reads "Error, T0: text". */
static void note_line(const char *line, char *user) {
    complaints *log = (complaints *)user;
    const char *text = strstr(line, ": ");
    if (!pthread_equal(log->thread, pthread_self()) || !text || strncmp(line, "Error,", 6) != 0)
        return;
    text += 2;
    if (is_harmless(text)) return;
    if (log->count++ == 0) rs_error_set(&log->first, RS_OK, "%.*s", (int)strcspn(text, "\n"), text);
}

/* ---- The library ---------------------------------------------------------------------------- */

static bool find_function(void *library, const char *name, void *pointer) {
    void *address = dlsym(library, name);
    memcpy(pointer, &address, sizeof address);
    return address != NULL;
}

static bool find_functions(void *library, rs_assimp_api *api) {
    return find_function(library, "aiImportFileEx", &api->import) &&
           find_function(library, "aiReleaseImport", &api->release) &&
           find_function(library, "aiGetErrorString", &api->last_error) &&
           find_function(library, "aiAttachLogStream", &api->attach_log) &&
           find_function(library, "aiDetachLogStream", &api->detach_log) &&
           find_function(library, "aiGetMaterialFloatArray", &api->floats) &&
           find_function(library, "aiGetMaterialString", &api->string) &&
           find_function(library, "aiGetMaterialTexture", &api->texture);
}

static bool import(rs_assimp_model *model) {
    /* Assimp keeps one log and one error message for the whole process. */
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    const unsigned steps =
        aiProcess_ValidateDataStructure | aiProcess_GenUVCoords | aiProcess_TransformUVCoords;
    const rs_reader *reader = model->reader;
    const char *slash = strrchr(reader->path, '/');
    rs_error refusal = {0};
    file_system files = {
        {open_named, close_file, NULL}, reader, slash ? slash + 1 : reader->path, &refusal};
    complaints log = {.thread = pthread_self()};
    const struct aiLogStream stream = {note_line, (char *)&log};

    pthread_mutex_lock(&turn);
    model->api.attach_log(&stream);
    model->source = model->api.import(files.name, steps, &files.callbacks);
    if (!model->source)
        rs_error_set(reader->err, RS_ERR_FORMAT,
                     "the file is damaged, truncated or of a kind that Assimp cannot read: %s%s%s",
                     model->api.last_error(), refusal.status ? "; " : "", refusal.message);
    model->api.detach_log(&stream);
    pthread_mutex_unlock(&turn);
    if (model->source && log.count)
        rs_warn(reader, "parts may be missing or wrong, as Assimp reports: %s%s", log.first.message,
                log.count > 1 ? " (and more)" : "");
    if (refusal.status != RS_ERR_MEMORY) return model->source != NULL;
    *reader->err = refusal;
    return false;
}

static bool convert(rs_assimp_model *model) {
    const rs_reader *reader = model->reader;
    /* Such a scene has at most stand-ins for its bones. */
    if (model->source->mFlags & AI_SCENE_FLAGS_INCOMPLETE) return true;
    model->meshes = rs_alloc(model->source->mNumMeshes, sizeof *model->meshes, reader->err);
    return model->meshes && rs_progress_spend(rs_percent(reader->progress, 70), reader->err) &&
           rs_assimp_list_nodes(model) && rs_assimp_add_meshes(model) &&
           rs_assimp_add_materials(model) && rs_assimp_add_instances(model);
}

bool rs_assimp_import(const rs_reader *reader) {
    const char *extension = strrchr(reader->path, '.');
    if (strcasecmp(extension, ".3mf") == 0 && !rs_is_archive(reader->bytes))
        return rs_fail(reader->err, RS_ERR_FORMAT,
                       "byte 0: a 3MF file is a ZIP archive, and this is none; it is damaged or of "
                       "another kind");
    rs_assimp_model model = {.reader = reader,
                             .for_printing = strcasecmp(extension, ".3mf") == 0 ||
                                             strcasecmp(extension, ".amf") == 0};
    model.z_up = model.for_printing || strcasecmp(extension, ".blend") == 0;
    void *library = dlopen(RS_ASSIMP_LIBRARY, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    const bool ok = library && find_functions(library, &model.api)
                        ? import(&model) && convert(&model)
                        : rs_fail(reader->err, RS_ERR_FORMAT,
                                  "this format needs Assimp; install it (%s)", dlerror());
    free(model.meshes);
    free(model.nodes.items);
    json_decref(model.node_numbers);
    if (model.source) model.api.release(model.source);
    if (library) dlclose(library);
    return ok;
}
