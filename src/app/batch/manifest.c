#include "app/batch/manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "app/batch/locks.h"
#include "app/batch/manifest_line.h"
#include "app/util/digest.h"
#include "app/util/text.h"

/* Whether an unterminated last line was left by a run that was killed while writing it. */
static bool is_truncated(const char *line) {
    if (strncmp(line, LINE_START, strnlen(line, strlen(LINE_START))) != 0) return false;
    json_t *whole = json_loads(line, 0, NULL);
    const bool cut = !whole;
    json_decref(whole);
    return cut;
}

static bool cannot_read(const manifest *self, rs_error *err) {
    return fail_with(err, RS_ERR_IO, "cannot read %s: %s", self->path, strerror(errno));
}

/* From `*offset`, which it moves past each line but one that was cut short. */
static bool read_lines(int file, off_t *offset, line_reader *read_line, void *context) {
    const int copy = fcntl(file, F_DUPFD_CLOEXEC, 0);
    FILE *stream = copy >= 0 ? fdopen(copy, "r") : NULL;
    if (!stream && copy >= 0) (void)close(copy);
    if (!stream) return false;
    char *line = NULL;
    size_t capacity = 0;
    bool ok = fseeko(stream, *offset, SEEK_SET) == 0;
    for (ssize_t size; ok && (size = getline(&line, &capacity, stream)) > 0; *offset += size) {
        if (line[size - 1] == '\n')
            line[size - 1] = '\0';
        else if (is_truncated(line))
            break;
        json_t *name = line_name(line);
        ok = read_line(context, line, json_string_value(name));
        json_decref(name);
    }
    ok = ok && feof(stream);
    const int cause = errno;
    free(line);
    (void)fclose(stream);
    errno = cause;
    return ok;
}

bool manifest_read(const manifest *self, line_reader *read_line, void *context, rs_error *err) {
    const int file = open(self->path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return errno == ENOENT || cannot_read(self, err);
    const bool ok = read_lines(file, &(off_t){0}, read_line, context) || cannot_read(self, err);
    (void)close(file);
    return ok;
}

static bool note_line(void *context, const char *line, const char *name) {
    manifest *self = context;
    model *item = name ? models_named(self->models, name) : NULL;
    self->foreign += !name && *line;
    self->unlisted += name && !item;
    if (!item) return true;
    self->listed++;
    self->repeats |= item->listed != 0;
    item->listed = digest_of(line);
    return true;
}

static void forget_lines(manifest *self) {
    for (size_t i = 0; i < self->models->count; i++) self->models->items[i].listed = 0;
    self->read_to = 0;
}

/* Reads what other runs have written since. The file is opened each time, as one of them may have
 * replaced it, and as NFS checks its cache only then. */
static bool read_new_lines(manifest *self, rs_error *err) {
    const int file = open(self->path, O_RDONLY | O_CLOEXEC);
    struct stat status = {0};
    const bool ok =
        (file < 0 ? errno == ENOENT : fstat(file, &status) == 0) || cannot_read(self, err);
    manifest_close(self);
    self->file = file;
    if (self->read_to > 0 && (status.st_ino != self->inode || status.st_size < self->read_to))
        forget_lines(self);
    self->inode = status.st_ino;
    return ok && (status.st_size == self->read_to ||
                  read_lines(file, &self->read_to, note_line, self) || cannot_read(self, err));
}

bool manifest_open(manifest *self, const char *folder, int locks, const model_list *models,
                   rs_error *err) {
    *self = (manifest){
        .locks = locks, .models = models, .mutex = PTHREAD_MUTEX_INITIALIZER, .file = -1};
    (void)snprintf(self->path, sizeof self->path, "%smanifest.jsonl", folder);
    return read_new_lines(self, err) &&
           (!self->foreign || self->listed || self->unlisted ||
            fail_with(err, RS_ERR_ARGUMENT,
                      "%s is not a manifest that rastrum wrote; move it, or choose another folder",
                      self->path));
}

void manifest_close(manifest *self) {
    if (self->file >= 0) (void)close(self->file);
    self->file = -1;
}

static bool write_at(int file, off_t at, const char *text, size_t size) {
    for (ssize_t written; size > 0; at += written, text += written, size -= (size_t)written)
        if ((written = pwrite(file, text, size, at)) <= 0) return false;
    return true;
}

/* Writes `text`, which starts with a line end for a file that lacks its last, in place of a line
 * that was cut short. Returns an errno value. */
static int write_end(manifest *self, const char *text, size_t size) {
    const int file = open(self->path, O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    if (file < 0) return errno;
    const off_t end = self->read_to;
    char last = '\n';
    bool ok = end == 0 || pread(file, &last, 1, end - 1) >= 0;
    const size_t skipped = last == '\n';
    ok = ok && ftruncate(file, end) == 0 && write_at(file, end, text + skipped, size - skipped);
    int cause = ok ? 0 : errno;
    if (cause) (void)!ftruncate(file, end);
    if (close(file) != 0 && !cause) cause = errno;
    return cause;
}

static bool append(manifest *self, const char *line, rs_error *err) {
    char *text;
    const int size = asprintf(&text, "\n%s\n", line);
    if (size < 0) return fail_with(err, RS_ERR_MEMORY, "out of memory");
    const int cause = write_end(self, text, (size_t)size);
    free(text);
    return !cause || fail_with(err, RS_ERR_IO, "cannot write %s: %s", self->path, strerror(cause));
}

/* No other run can add a line for a model whose lock is held, so checking needs no other lock. */
bool manifest_add(manifest *self, const model *item, const char *line, rs_error *err) {
    const uint64_t digest = digest_of(line);
    pthread_mutex_lock(&self->mutex);
    bool ok = !item || item->listed != digest || read_new_lines(self, err);
    if (ok && (!item || item->listed != digest)) {
        (void)lock_take(self->locks, MANIFEST_LOCK, NULL);
        ok = read_new_lines(self, err);
        if (ok && (!item || item->listed != digest)) {
            self->repeats |= !item || item->listed != 0;
            ok = append(self, line, err);
        }
        lock_release(self->locks, MANIFEST_LOCK);
    }
    pthread_mutex_unlock(&self->mutex);
    return ok;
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
    bool ok = job.kept && manifest_read(self, number_line, &job, err);
    job.number = 0;
    ok = ok && manifest_read(self, keep_if_last, &job, err);
    ok = job.kept && fclose(job.kept) == 0 && ok && rs_save_bytes(text, size, self->path, err);
    lock_release(self->locks, MANIFEST_LOCK);
    json_decref(job.last_lines);
    free(text);
    return ok;
}
