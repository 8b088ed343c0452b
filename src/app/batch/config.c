#include "app/batch/config.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "app/output/shots.h"
#include "app/scene/cameras.h"
#include "app/scene/settings.h"
#include "app/scene/setup.h"
#include "app/util/digest.h"
#include "app/util/paths.h"
#include "app/util/text.h"

/* Such as "depth" or "depth.png". */
static bool choose_output(const char *word, batch_config *self) {
    const size_t length = strcspn(word, ".");
    uint32_t format;
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        const output_kind *kind = &output_kinds[i];
        if (strlen(kind->name) != length || strncmp(word, kind->name, length) != 0) continue;
        const char *extension = word[length] ? word + length + 1 : kind->extension;
        if (!parse_choice(extension, "png|jpg|jpeg|npy", &format)) break;
        if (self->patterns[i]) return fail("--outputs has %s twice", kind->name);
        (void)snprintf(self->pattern_text[i], sizeof self->pattern_text[i], "%s_{view:03}.%s",
                       kind->name, (const char *[]){"png", "jpg", "jpg", "npy"}[format]);
        self->patterns[i] = self->pattern_text[i];
        return true;
    }
    return fail(
        "--outputs cannot have '%s'; use color, depth, normals, ids, linear or albedo, each "
        "with .png, .jpg or .npy if you like",
        word);
}

static bool choose_outputs(const options *opts, batch_config *self) {
    for (const char *rest = opts->outputs ? opts->outputs : "color";; rest++) {
        char word[32];
        rest += strspn(rest, " ");
        const size_t length = strcspn(rest, ",");
        (void)snprintf(word, sizeof word, "%.*s", (int)length, rest);
        if (!choose_output(word, self)) return false;
        rest += length;
        if (!*rest) return shots_check_formats(opts, self->patterns);
    }
}

bool batch_config_check_usage(const options *opts) {
    return choose_outputs(opts, &(batch_config){0}) && settings_check(opts);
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

static bool print_settings(const options *opts, const batch_config *self, FILE *text) {
    const char *before = "outputs=";
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        if (!self->patterns[i]) continue;
        (void)fprintf(text, "%s%s%s", before, output_kinds[i].name,
                      strrchr(self->patterns[i], '.'));
        before = ",";
    }
    for (flag_id id = 0; id < FLAG_COUNT; id++) {
        if (!opts->given[id] || id == FLAG_ALLOW ||
            !options_in_groups(id, (GROUP(SHOTS) | DRAWING_GROUPS) & ~GROUP(DEVICE)))
            continue;
        const char *value = opts->typed[id];
        (void)fprintf(text, " %s%s", options_flag_name(id), value ? "=" : "");
        if (id == FLAG_VIEWS || (id == FLAG_ENV && opts->environment.path)) {
            if (!print_digest(value, text)) return false;
        } else if (value) {
            (void)fputs(value, text);
        }
    }
    return true;
}

bool batch_config_open(const options *opts, batch_config *self) {
    *self = (batch_config){.allowed = DIGEST_START};
    for (size_t i = 0; i < opts->allow_count; i++)
        self->allowed = digest_number(self->allowed, file_identity(opts->allow[i]));
    if (!choose_outputs(opts, self) || !cameras_read(opts, &self->views) ||
        !load_environment(opts, &self->environment))
        return false;
    size_t size;
    FILE *text = open_memstream(&self->settings, &size);
    if (!text) return fail("out of memory");
    const bool printed = print_settings(opts, self, text), whole = !ferror(text);
    return ((fclose(text) == 0 && whole) || fail("out of memory")) && printed;
}

void batch_config_close(batch_config *self) {
    rs_camera_list_free(&self->views);
    rs_environment_destroy(self->environment);
    free(self->settings);
    *self = (batch_config){0};
}
