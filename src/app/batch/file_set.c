#include "app/batch/file_set.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int by_label(const void *a, const void *b) {
    const char *x = *(const char *const *)a, *y = *(const char *const *)b;
    const size_t x_size = strcspn(x, "/"), y_size = strcspn(y, "/");
    if (x_size != y_size) return x_size < y_size ? -1 : 1;
    return memcmp(x, y, x_size);
}

static bool sort_labels(file_set *self, const char *labels) {
    size_t count = 0;
    for (const char *at = labels; (at = strchr(at, '/')); at++) count++;
    if (count == 0) return true;
    self->labels = (const char **)calloc(count, sizeof *self->labels);
    if (!self->labels) return false;
    for (const char *at = labels; (at = strchr(at, '/'));) self->labels[self->label_count++] = ++at;
    qsort((void *)self->labels, count, sizeof *self->labels, by_label);
    return true;
}

bool file_set_open(file_set *self, const char *line, const char *labels) {
    static const char outputs_key[] = "\"settings\": \"outputs=", views_key[] = "\"views\": ";
    *self = (file_set){0};
    const char *outputs = line ? strstr(line, outputs_key) : NULL;
    const char *views = line ? strstr(line, views_key) : NULL;
    if (!outputs || !views) return true;
    outputs += strlen(outputs_key);
    (void)snprintf(self->outputs, sizeof self->outputs, ",%.*s,", (int)strcspn(outputs, " \""),
                   outputs);
    self->views = strtoul(views + strlen(views_key), NULL, 10);
    return sort_labels(self, labels);
}

void file_set_close(file_set *self) {
    free((void *)self->labels);
}

static bool has_label(const file_set *self, const char *label) {
    if (self->labels)
        return bsearch((const void *)&label, (const void *)self->labels, self->label_count,
                       sizeof label, by_label);
    const size_t digits = strspn(label, "0123456789");
    return !label[digits] && (digits == 3 || (digits > 3 && *label != '0')) &&
           strtoul(label, NULL, 10) < self->views;
}

/* An image is OUTPUT_LABEL.EXTENSION, and no output's name is the start of another's. */
bool file_set_has(const file_set *self, const char *name) {
    if (strcmp(name, CAMERAS_FILE) == 0) return self->views > 0;
    if (strcmp(name, INSTANCES_FILE) == 0) return strstr(self->outputs, ",ids.");
    const char *extension = strrchr(name, '.');
    for (int i = 0; extension && i < OUTPUT_COUNT; i++) {
        const size_t length = strlen(output_kinds[i].name);
        if (strncmp(name, output_kinds[i].name, length) != 0 || name[length] != '_') continue;
        const char *start = name + length + 1;
        char output[MAX_PATTERN + NAME_MAX], label[NAME_MAX + 1];
        (void)snprintf(output, sizeof output, ",%s%s,", output_kinds[i].name, extension);
        (void)snprintf(label, sizeof label, "%.*s", (int)(extension - start), start);
        return !strchr(extension, ',') && strstr(self->outputs, output) && has_label(self, label);
    }
    return false;
}
