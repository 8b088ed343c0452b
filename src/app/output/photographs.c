#include "app/output/photographs.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "app/util/text.h"

typedef struct search {
    const views_file *views;
    output_finder *find;
    void *outputs;
} search;

static bool is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* Nothing tells a photograph from what an earlier run wrote in its place, so both are spared. */
static bool spare_file(const search *self, const char *path) {
    const destination *output = self->find(self->outputs, path);
    return !output ||
           fail("%s would overwrite the photograph %s, which %s names; choose another folder, or "
                "delete the images there if they are earlier renders",
                output->flag, output->path, *self->views->list.files);
}

/* Some files leave the extension out. */
static bool spare_name(const search *self, const char *folder, const char *name) {
    static const char *const omitted[] = {".png", ".jpg", ".jpeg", ".exr",
                                          ".PNG", ".JPG", ".JPEG", ".EXR"};
    char path[PATH_MAX + sizeof ".jpeg"];
    const char *start = *name == '/' ? "" : folder;
    if (!*name || snprintf(path, PATH_MAX, "%s%s", start, name) >= PATH_MAX) return true;
    for (char *at = path + strlen(start); (at = strchr(at, '\\'));) *at = '/';
    if (is_file(path)) return spare_file(self, path);
    char *end = strchr(path, '\0');
    for (size_t i = 0; i < sizeof omitted / sizeof *omitted; i++) {
        memcpy(end, omitted[i], strlen(omitted[i]) + 1);
        if (is_file(path) && !spare_file(self, path)) return false;
    }
    return true;
}

/* A COLMAP model does not say where they are, so they are sought where its projects have them. */
static bool spare_around(const search *self, const char *beside) {
    static const char *const places[] = {"", "images/", "../images/", "../../images/"};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        char folder[PATH_MAX + sizeof "/../../images/"];
        (void)snprintf(folder, sizeof folder, "%s/%s", beside, places[i]);
        if (access(folder, F_OK) != 0) continue;
        for (uint32_t view = 0; view < self->views->all_count; view++)
            if (!spare_name(self, folder, self->views->all[view].name)) return false;
    }
    return true;
}

/* If the views file is a link, they may be beside either end of it. */
bool photographs_are_spared(const views_file *views, output_finder *find, void *outputs) {
    if (!views->all) return true;
    const search self = {views, find, outputs};
    char resolved[PATH_MAX], room[2][PATH_MAX];
    const char *file = *views->list.files, *named = folder_of(file, room[0]);
    const char *real = resolve_path(file, resolved) ? folder_of(resolved, room[1]) : named;
    return spare_around(&self, named) && (same_file(named, real) || spare_around(&self, real));
}
