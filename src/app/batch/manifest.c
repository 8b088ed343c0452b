#include "app/batch/manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "app/batch/locks.h"
#include "app/digest.h"
#include "app/text.h"

/* `name` is NULL for a line that has none. A failure is left in errno. */
typedef bool line_reader(void *context, const char *line, const char *name);

/* Only the name is parsed: every shard reads all the lines, and there can be millions. */
static json_t *name_on(const char *line) {
    static const char key[] = "\"name\":";
    const char *at = strstr(line, key);
    return at ? json_loads(at + strlen(key), JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, NULL) : NULL;
}

/* A last line that has no end was cut short, and is passed over. */
static bool read_lines(const manifest *self, line_reader *read_line, void *context, rs_error *err) {
    FILE *stream = fopen(self->path, "re");
    bool ok = stream || errno == ENOENT;
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t size; stream && ok && (size = getline(&line, &capacity, stream)) > 0;) {
        if (line[size - 1] != '\n') break;
        line[size - 1] = '\0';
        json_t *name = name_on(line);
        ok = read_line(context, line, json_string_value(name));
        json_decref(name);
    }
    if (!ok || (stream && !feof(stream)))
        ok = fail_with(err, RS_ERR_IO, "cannot read %s: %s", self->path, strerror(errno));
    free(line);
    if (stream) (void)fclose(stream);
    return ok;
}

typedef struct opening {
    manifest *manifest;
    const model_list *models;
} opening;

static bool note_line(void *context, const char *line, const char *name) {
    const opening *job = context;
    model *item = name ? models_named(job->models, name) : NULL;
    if (!item) return true;
    job->manifest->repeats |= item->listed != 0;
    item->listed = digest_of(line);
    return true;
}

bool manifest_open(manifest *self, const char *folder, int locks, const model_list *models,
                   rs_error *err) {
    *self = (manifest){.locks = locks, .mutex = PTHREAD_MUTEX_INITIALIZER};
    (void)snprintf(self->path, sizeof self->path, "%smanifest.jsonl", folder);
    return read_lines(self, note_line, &(opening){self, models}, err);
}

/* The size of the file without a line that was cut short, or -1. */
static off_t find_end(int file) {
    off_t end = lseek(file, 0, SEEK_END);
    for (char last = 0; end > 0; end--) {
        if (pread(file, &last, 1, end - 1) != 1) return -1;
        if (last == '\n') break;
    }
    return end;
}

static bool write_at(int file, off_t at, const char *text, size_t size) {
    for (ssize_t written; size > 0; at += written, text += written, size -= (size_t)written)
        if ((written = pwrite(file, text, size, at)) <= 0) return false;
    return true;
}

/* It opens the file each time, as another run may have replaced it. Returns an errno value. */
static int append(const char *path, const char *text, size_t size) {
    const int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    if (file < 0) return errno;
    const off_t end = find_end(file);
    int cause =
        end >= 0 && ftruncate(file, end) == 0 && write_at(file, end, text, size) ? 0 : errno;
    if (cause && end >= 0) (void)!ftruncate(file, end);
    if (close(file) != 0 && !cause) cause = errno;
    return cause;
}

bool manifest_add(manifest *self, const model *item, const char *line, bool shared, rs_error *err) {
    if (item->listed == digest_of(line)) return true;
    char *text;
    const int size = asprintf(&text, "%s\n", line);
    if (size < 0) return fail_with(err, RS_ERR_MEMORY, "out of memory");
    pthread_mutex_lock(&self->mutex);
    (void)lock_take(self->locks, MANIFEST_LOCK, NULL);
    const int cause = append(self->path, text, (size_t)size);
    self->repeats |= shared || item->listed != 0;
    lock_release(self->locks, MANIFEST_LOCK);
    pthread_mutex_unlock(&self->mutex);
    free(text);
    return !cause || fail_with(err, RS_ERR_IO, "cannot write %s: %s", self->path, strerror(cause));
}

typedef struct tidying {
    json_t *last_lines; /* their numbers, by name */
    json_int_t number;
    FILE *kept;
} tidying;

static bool number_line(void *context, const char *line, const char *name) {
    (void)line;
    tidying *job = context;
    job->number++;
    return !name || json_object_set_new(job->last_lines, name, json_integer(job->number)) == 0;
}

static bool keep_if_last(void *context, const char *line, const char *name) {
    tidying *job = context;
    job->number++;
    return (name && json_integer_value(json_object_get(job->last_lines, name)) != job->number) ||
           fprintf(job->kept, "%s\n", line) >= 0;
}

bool manifest_tidy(manifest *self, rs_error *err) {
    if (!self->repeats) return true;
    char *text = NULL;
    size_t size = 0;
    tidying job = {json_object(), 0, open_memstream(&text, &size)};
    (void)lock_take(self->locks, MANIFEST_LOCK, NULL);
    describe_failure(err, RS_ERR_MEMORY, "cannot tidy %s: out of memory", self->path);
    bool ok = job.kept && read_lines(self, number_line, &job, err);
    job.number = 0;
    ok = ok && read_lines(self, keep_if_last, &job, err);
    ok = job.kept && fclose(job.kept) == 0 && ok && rs_save_bytes(text, size, self->path, err);
    lock_release(self->locks, MANIFEST_LOCK);
    json_decref(job.last_lines);
    free(text);
    return ok;
}
