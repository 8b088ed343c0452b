#include "app/batch/config.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "app/output/shots.h"
#include "app/scene/settings.h"
#include "app/util/digest.h"
#include "app/util/paths.h"
#include "app/util/text.h"

#define STEM_FIELD "{stem}"

/* A name may be spelt as its flag is, with hyphens. */
static int find_output(const char *word, size_t length) {
    int i = 0;
    for (; i < OUTPUT_COUNT; i++) {
        const output_kind *kind = &output_kinds[i];
        const char *flag = i == OUTPUT_COLOR ? kind->name : kind->flag + strlen("--");
        if (strlen(kind->name) == length &&
            (strncmp(word, kind->name, length) == 0 || strncmp(word, flag, length) == 0))
            break;
    }
    return i;
}

/* In the order of --format, and then of the other extensions that --outputs takes. */
static const char *const extensions[] = {"npy", "exr", "png", "jpg", "jpg"};
enum { FORMAT_NPY, FORMAT_EXR, FORMAT_PNG };

static const char *usual_extension(const options *opts, int output) {
    const output_kind *kind = &output_kinds[output];
    if (!opts->given[FLAG_FORMAT] || output == OUTPUT_COLOR) return kind->extension;
    /* A build that has no OpenEXR must say so, and not pick another format. */
    bool suits = opts->format != FORMAT_EXR || output != OUTPUT_MASK;
    if (opts->format == FORMAT_PNG) suits = rs_can_save(kind->bit, ".png", NULL);
    return suits ? extensions[opts->format] : kind->extension;
}

static bool refuse_output(const char *word) {
    char names[OUTPUT_COUNT * MAX_PATTERN], *end = names;
    for (int i = 0; i < OUTPUT_COUNT; i++) end = stpcpy(stpcpy(end, output_kinds[i].name), ", ");
    return fail("--outputs cannot have '%s'; use %seach with .png, .jpg, .exr or .npy if you like",
                word, names);
}

/* Such as "depth" or "depth.png". */
static bool choose_output(const options *opts, const char *word, batch_config *self) {
    const size_t length = strcspn(word, ".");
    const int i = find_output(word, length);
    uint32_t format = 0;
    if (i == OUTPUT_COUNT ||
        (word[length] && !parse_choice(word + length + 1, "npy|exr|png|jpg|jpeg", &format)))
        return refuse_output(word);
    if (self->patterns[i]) return fail("--outputs has %s twice", output_kinds[i].name);
    (void)snprintf(self->pattern_text[i], MAX_PATTERN, "%s_%s.%s", output_kinds[i].name,
                   opts->given[FLAG_PHOTO_NAMES] ? "{name}" : "{view:03}",
                   word[length] ? extensions[format] : usual_extension(opts, i));
    self->patterns[i] = self->pattern_text[i];
    return true;
}

static bool choose_outputs(const options *opts, batch_config *self) {
    for (const char *rest = opts->outputs ? opts->outputs : "color";; rest++) {
        char word[32];
        rest += strspn(rest, " ");
        const size_t length = strcspn(rest, ",");
        (void)snprintf(word, sizeof word, "%.*s", (int)length, rest);
        if (!choose_output(opts, word, self)) return false;
        rest += length;
        if (!*rest) return shots_check_usage(opts, self->patterns);
    }
}

bool batch_config_check_usage(const options *opts) {
    if (opts->given[FLAG_PHOTO_NAMES] && !opts->views_path)
        return fail("--photo-names needs --views");
    return choose_outputs(opts, &(batch_config){0}) && settings_check(opts);
}

bool batch_values_path(const options *opts, const char *name, char path[PATH_MAX]) {
    const char *pattern = opts->values_path, *field = strstr(pattern, STEM_FIELD);
    char folder[PATH_MAX] = "";
    if (*pattern != '/' && !getcwd(folder, sizeof folder))
        return fail("cannot find the current folder: %s", strerror(errno));
    const int before = (int)(field ? (size_t)(field - pattern) : strlen(pattern));
    const int stem = (int)(extension_of(name) - name);
    return snprintf(path, PATH_MAX, "%s%s%.*s%.*s%s", folder, *folder ? "/" : "", before, pattern,
                    field ? stem : 0, name, field ? field + strlen(STEM_FIELD) : "") < PATH_MAX ||
           fail("the name is too long: %s", pattern);
}

/* A file is identified by its contents, and not by its path. */
static bool print_digest(const char *path, FILE *text) {
    FILE *file = fopen(path, "re");
    if (!file) return fail("cannot read %s: %s", path, strerror(errno));
    uint64_t digest = DIGEST_START;
    char block[1 << 14];
    while (!feof(file) && !ferror(file))
        digest = digest_more(digest, block, fread(block, 1, sizeof block, file));
    const bool whole = !ferror(file) || fail("cannot read %s: %s", path, strerror(errno));
    (void)fclose(file);
    (void)fprintf(text, "%016" PRIx64, digest);
    return whole;
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void print_hidden(text_list hidden, FILE *text) {
    qsort((void *)hidden.items, hidden.count, sizeof *hidden.items, by_text);
    for (size_t i = 0; i < hidden.count; i++)
        (void)fprintf(text, "%s%s", i ? " hide=" : "", hidden.items[i]);
}

static bool print_digests(const char *const *paths, FILE *text) {
    for (; *paths; paths++)
        if (!print_digest(*paths, text)) return false;
    return true;
}

static bool print_value(const options *opts, flag_id id, FILE *text) {
    const char *value = opts->typed[id];
    const bool own_values = id == FLAG_VERTEX_VALUES && strstr(value, STEM_FIELD);
    if ((id == FLAG_ENV && opts->environment.path) ||
        (id == FLAG_BACKGROUND && opts->background.path) ||
        (id == FLAG_VERTEX_VALUES && !own_values))
        return print_digest(value, text);
    char path[PATH_MAX];
    if (own_values && !batch_values_path(opts, STEM_FIELD, path)) return false;
    if (id == FLAG_HIDE)
        print_hidden(opts->hide, text);
    else
        (void)fputs(own_values ? path : value, text);
    return true;
}

static bool print_settings(const options *opts, const batch_config *self, FILE *text) {
    const char *before = "outputs=";
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        if (!self->patterns[i]) continue;
        (void)fprintf(text, "%s%s%s", before, output_kinds[i].name,
                      strrchr(self->patterns[i], '.'));
        before = ",";
    }
    if (opts->given[FLAG_PHOTO_NAMES])
        (void)fprintf(text, " %s", options_flag_name(FLAG_PHOTO_NAMES));
    for (flag_id id = 0; id < FLAG_COUNT; id++) {
        if (!opts->given[id] || id == FLAG_ALLOW ||
            !options_in_groups(id, (GROUP(VIEWS) | GROUP(SHOTS) | DRAWING_GROUPS) & ~GROUP(DEVICE)))
            continue;
        const char *value = opts->typed[id];
        (void)fprintf(text, " %s%s", options_flag_name(id), value ? "=" : "");
        if (value && !(id == FLAG_VIEWS ? print_digests(self->views.list.files, text)
                                        : print_value(opts, id, text)))
            return false;
    }
    return true;
}

static bool print_labels(const options *opts, const batch_config *self, FILE *text) {
    const views_file *file = &self->views;
    bool plain = !opts->given[FLAG_PHOTO_NAMES];
    for (uint32_t i = 0; i < file->list.count; i++) plain &= view_number(file, i) == i;
    for (uint32_t i = 0; !plain && i < file->list.count; i++) {
        if (file->names)
            (void)fprintf(text, "/%s", file->names[i]);
        else
            (void)fprintf(text, "/%03u", view_number(file, i));
    }
    return true;
}

static bool print_to_string(bool (*print)(const options *, const batch_config *, FILE *),
                            const options *opts, const batch_config *self, char **string) {
    size_t size;
    FILE *text = open_memstream(string, &size);
    if (!text) return fail("out of memory");
    const bool printed = print(opts, self, text), whole = !ferror(text);
    return ((fclose(text) == 0 && whole && *string) || fail("out of memory")) && printed;
}

static bool has_other_than_pinholes(const rs_camera_list *list) {
    for (uint32_t i = 0; i < list->count; i++)
        if (list->cameras[i].lens || list->cameras[i].ortho_height > 0) return true;
    return false;
}

bool batch_config_open(const options *opts, batch_config *self) {
    *self = (batch_config){.allowed = DIGEST_START};
    for (size_t i = 0; i < opts->allow.count; i++)
        self->allowed = digest_number(self->allowed, file_identity(opts->allow.items[i]));
    if (!choose_outputs(opts, self) ||
        !views_file_read(opts, opts->given[FLAG_PHOTO_NAMES], true, &self->views))
        return false;
    self->has_other_than_pinholes = has_other_than_pinholes(&self->views.list);
    return surroundings_load(opts, &self->around) &&
           print_to_string(print_settings, opts, self, &self->settings) &&
           print_to_string(print_labels, opts, self, &self->labels);
}

void batch_config_close(batch_config *self) {
    views_file_free(&self->views);
    free(self->labels);
    surroundings_free(&self->around);
    free(self->settings);
    *self = (batch_config){0};
}
