#include "app/viewer/model/parts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app/util/text.h"

/* A branch has its state in its first instance. */
enum {
    STARTS_FILE = 1,
    STARTS_OBJECT = 2,
    FILE_IS_CLOSED = 4,
    OBJECT_IS_OPEN = 8,
    HIDDEN = 16,
    CHOSEN = 32 /* HIDDEN is the user's choice; the others are left to their animation */
};

static void count_hidden(parts *self) {
    for (uint32_t i = 0; i < self->instances; i++)
        self->hidden_before[i + 1] = self->hidden_before[i] + !!(self->flags[i] & HIDDEN);
}

bool parts_build(parts *self, const rs_scene *scene, uint32_t count) {
    *self = (parts){.instances = count,
                    .flags = calloc(count + 1, sizeof *self->flags),
                    .hidden_before = calloc(count + 1, sizeof *self->hidden_before),
                    .rows_are_stale = true};
    if (!self->flags || !self->hidden_before) return fail("out of memory");
    size_t nodes = (size_t)count + 1;
    rs_instance_info last = {0}, next;
    for (uint32_t i = 0; rs_scene_instance(scene, i, &next, NULL); i++, last = next) {
        const bool new_file = i == 0 || strcmp(next.file, last.file) != 0;
        const bool new_object = new_file || !*next.name || strcmp(next.name, last.name) != 0;
        self->flags[i] = (new_file ? STARTS_FILE : 0) | (new_object ? STARTS_OBJECT : 0) |
                         (next.visible ? 0 : HIDDEN);
        nodes += (size_t)new_file + new_object;
    }
    count_hidden(self);
    self->rows = calloc(nodes, sizeof *self->rows);
    return self->rows || fail("out of memory");
}

void parts_free(parts *self) {
    free(self->flags);
    free(self->hidden_before);
    free(self->rows);
    *self = (parts){0};
}

bool parts_inherit(parts *self, const parts *earlier) {
    memcpy(self->filter, earlier->filter, sizeof self->filter);
    if (self->instances != earlier->instances) return false;
    for (uint32_t i = 0; i < self->instances; i++)
        if ((self->flags[i] ^ earlier->flags[i]) & (STARTS_FILE | STARTS_OBJECT)) return false;
    for (uint32_t i = 0; i < self->instances; i++) {
        const unsigned own = earlier->edited && earlier->flags[i] & CHOSEN ? 0 : HIDDEN | CHOSEN;
        self->flags[i] = (uint8_t)((self->flags[i] & own) | (earlier->flags[i] & ~own));
    }
    count_hidden(self);
    self->edited = self->pending = earlier->edited;
    return true;
}

static part branch_at(const parts *self, uint32_t first, part_level level) {
    const unsigned boundary = level == LEVEL_FILE ? STARTS_FILE : STARTS_OBJECT;
    uint32_t end = first + 1;
    while (end < self->instances && !(self->flags[end] & boundary)) end++;
    return (part){first, end - first, level};
}

static bool passes_filter(const parts *self, const rs_scene *scene, uint32_t index) {
    rs_instance_info instance;
    return !*self->filter || (rs_scene_instance(scene, index, &instance, NULL) &&
                              (strcasestr(instance.name, self->filter) ||
                               strcasestr(instance.material, self->filter)));
}

static void list_object(parts *self, const rs_scene *scene, part object) {
    bool listed = false;
    for (uint32_t i = object.first; i < object.first + object.count; i++) {
        if (!passes_filter(self, scene, i)) continue;
        if (!listed) self->rows[self->row_count++] = object;
        listed = true;
        if (!parts_is_open(self, object)) return;
        self->rows[self->row_count++] = (part){i, 1, LEVEL_INSTANCE};
    }
}

void parts_list_rows(parts *self, const rs_scene *scene) {
    if (!self->rows_are_stale) return;
    self->rows_are_stale = false;
    self->row_count = 0;
    for (uint32_t first = 0; first < self->instances;) {
        const part file = branch_at(self, first, LEVEL_FILE);
        const uint32_t own_row = self->row_count++, end = first + file.count;
        self->rows[own_row] = file;
        while (parts_is_open(self, file) && first < end) {
            const part object = branch_at(self, first, LEVEL_OBJECT);
            list_object(self, scene, object);
            first += object.count;
        }
        if (parts_is_open(self, file) && self->row_count == own_row + 1) self->row_count--;
        first = end;
    }
}

bool parts_is_open(const parts *self, part node) {
    const unsigned flags = self->flags[node.first];
    if (node.level == LEVEL_FILE) return !(flags & FILE_IS_CLOSED);
    return node.count > 1 && flags & OBJECT_IS_OPEN;
}

void parts_toggle_open(parts *self, part node) {
    self->flags[node.first] ^= node.level == LEVEL_FILE ? FILE_IS_CLOSED : OBJECT_IS_OPEN;
    self->rows_are_stale = true;
}

uint32_t parts_reveal(parts *self, const rs_scene *scene, uint32_t instance) {
    uint32_t first = instance;
    while (!(self->flags[first] & STARTS_OBJECT)) first--;
    self->flags[first] |= OBJECT_IS_OPEN;
    while (!(self->flags[first] & STARTS_FILE)) first--;
    self->flags[first] &= (uint8_t)~FILE_IS_CLOSED;
    self->rows_are_stale = true;
    parts_list_rows(self, scene);
    uint32_t row = 0;
    for (; row < self->row_count; row++) {
        const part node = self->rows[row];
        if (node.first == instance && node.count == 1 && node.level != LEVEL_FILE) break;
    }
    return row;
}

uint32_t parts_hidden_in(const parts *self, part node) {
    return self->hidden_before[node.first + node.count] - self->hidden_before[node.first];
}

void parts_show(parts *self, part node, bool visible) {
    for (uint32_t i = node.first; i < node.first + node.count; i++) {
        if (!visible)
            self->flags[i] |= HIDDEN | CHOSEN;
        else if (self->flags[i] & HIDDEN)
            self->flags[i] = (uint8_t)((self->flags[i] & ~HIDDEN) | CHOSEN);
    }
    count_hidden(self);
    self->edited = self->pending = true;
}

void parts_isolate(parts *self, part node) {
    const uint32_t end = node.first + node.count;
    parts_show(self, (part){.count = node.first}, false);
    parts_show(self, (part){.first = end, .count = self->instances - end}, false);
    parts_show(self, node, true);
}

void parts_apply(parts *self, rs_scene *scene) {
    for (uint32_t i = 0; self->pending && i < self->instances; i++)
        if (self->flags[i] & CHOSEN)
            (void)rs_scene_set_visible(scene, i, !(self->flags[i] & HIDDEN), NULL);
    self->pending = false;
}

void parts_follow(parts *self, const rs_scene *scene) {
    rs_instance_info instance;
    for (uint32_t i = 0; i < self->instances && rs_scene_instance(scene, i, &instance, NULL); i++)
        if (!(self->flags[i] & CHOSEN))
            self->flags[i] =
                (uint8_t)((self->flags[i] & ~HIDDEN) | (instance.visible ? 0 : HIDDEN));
    count_hidden(self);
}

char *parts_hidden_ranges(const parts *self) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out) return NULL;
    bool ok = true;
    for (uint32_t i = 0; i < self->instances; i++) {
        if (!(self->flags[i] & HIDDEN)) continue;
        const uint32_t first = i;
        while (self->flags[i + 1] & HIDDEN) i++;
        ok &= fprintf(out, "%s%u", self->hidden_before[first] ? "," : "", first) > 0;
        if (i > first) ok &= fprintf(out, "-%u", i) > 0;
    }
    if (fclose(out) == 0 && ok) return text;
    free(text);
    return NULL;
}
