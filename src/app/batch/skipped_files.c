#include "app/batch/skipped_files.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "app/util/paths.h"
#include "app/util/text.h"

/* There are too many model formats to list, so this lists what is known to be none. */
static const char companions[] =
    " .mtl .bin .md5anim .skin .shader"
    " .png .jpg .jpeg .webp .tga .bmp .gif .tif .tiff .dds .ktx .ktx2 .basis .exr .hdr .psd .svg"
    " .json .jsonl .txt .md .rst .csv .tsv .xml .yaml .yml .toml .ini .cfg .config .meta .log"
    " .html .pdf .url .py .sh .npy .mp4 .prj .lax ";

void skipped_files_note(skipped_files *self, const char *path) {
    const char *dot = extension_of(path);
    char extension[sizeof self->kinds->extension] = "", word[sizeof extension + 2];
    if (!*dot || strlen(dot) >= sizeof extension) return;
    for (size_t i = 0; dot[i]; i++) extension[i] = (char)tolower((unsigned char)dot[i]);
    const int without_gz = 1 + (int)strcspn(extension + 1, ".");
    (void)snprintf(word, sizeof word, " %.*s ", without_gz, extension);
    if (strstr(companions, word)) return;
    self->count++;
    for (skipped_kind *kind = self->kinds; kind < self->kinds + MAX_KINDS_NAMED; kind++) {
        if (kind->count == 0) {
            const size_t length = strlen(path), room = sizeof kind->example - 1;
            memcpy(kind->extension, extension, sizeof extension);
            (void)snprintf(kind->example, room + 1, "%s",
                           path + (length > room ? length - room : 0));
        }
        if (strcmp(kind->extension, extension) != 0) continue;
        kind->count++;
        return;
    }
}

void skipped_files_report(const skipped_files *self) {
    size_t left = self->count;
    for (size_t i = 0; i < MAX_KINDS_NAMED && self->kinds[i].count; i++) {
        const skipped_kind *kind = &self->kinds[i];
        say("warning: this build does not read %s files; passed over %zu, such as %s",
            kind->extension, kind->count, kind->example);
        left -= kind->count;
    }
    if (left) say("warning: passed over %zu more of other kinds", left);
}
