#include "app/scene/photo_names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "app/cli/values.h"
#include "app/util/text.h"

/* Bytes. A file's name has room for this, a number, and what a pattern adds. */
enum { LONGEST_NAME = 160, ROOM_FOR_A_NUMBER = sizeof "_4294967295" };

static bool is_separator(char character) {
    return character == '/' || character == '\\';
}

/* The length of the folders that all names start with. */
static size_t shared_folders(const rs_camera_list *list) {
    const char *first = NULL;
    size_t length = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        const char *name = list->info[i].name;
        if (!*name) continue;
        if (!first) length = strlen(first = name);
        size_t same = 0;
        while (same < length && name[same] == first[same]) same++;
        length = same;
    }
    while (length > 0 && !is_separator(first[length - 1])) length--;
    return length;
}

/* Some files leave the extension out, and a name such as "shot.001" must keep its end. */
static size_t stem_length(const char *name) {
    static const char extensions[] = "jpg|jpeg|png|tif|tiff|exr|bmp|webp|heic|dng|ppm|pgm|tga|hdr";
    const char *dot = strrchr(name, '.');
    const bool known = dot && parse_choice(dot + 1, extensions, &(uint32_t){0});
    size_t length = known ? (size_t)(dot - name) : strlen(name);
    if (length > LONGEST_NAME) length = LONGEST_NAME;
    while (length > 0 && ((unsigned char)name[length] & 0xC0) == 0x80) length--; /* in UTF-8 */
    return length;
}

static void write_plain(const rs_camera_info *info, size_t skipped, char *out) {
    const char *name = info->name + (*info->name ? skipped : 0);
    while (name[0] == '.' && is_separator(name[1])) name += 2;
    const size_t length = stem_length(name);
    if (length == 0) {
        (void)snprintf(out, ROOM_FOR_A_NUMBER, "%03u", info->number);
        return;
    }
    *(char *)mempcpy(out, name, length) = '\0';
    replace_controls(out);
    for (char *at = out; (at = strpbrk(at, "/\\?:*\"<>|"));) *at = '_';
    if (*out == '.' || *out == '-') *out = '_';
}

static int by_name(const void *a, const void *b, void *names) {
    return strcasecmp(((char **)names)[*(const uint32_t *)a],
                      ((char **)names)[*(const uint32_t *)b]);
}

static void add_number(char *name, uint32_t number) {
    (void)snprintf(name + strlen(name), ROOM_FOR_A_NUMBER, "_%u", number);
}

/* Marks the names that another shares, and returns how many there are. */
static uint32_t find_clashes(char **names, uint32_t count, uint32_t *order, bool *clashes) {
    for (uint32_t i = 0; i < count; i++) order[i] = i;
    qsort_r(order, count, sizeof *order, by_name, (void *)names);
    memset(clashes, 0, count * sizeof *clashes);
    uint32_t found = 0;
    for (uint32_t i = 1; i < count; i++) {
        if (by_name(&order[i - 1], &order[i], (void *)names) != 0) continue;
        found += clashes[order[i - 1]] ? 1 : 2;
        clashes[order[i - 1]] = clashes[order[i]] = true;
    }
    return found;
}

/* Names that clash get their views' numbers. If one is then the name of another, all of them do,
 * since no two views share a number. */
static bool make_distinct(const rs_camera_list *list, char **names) {
    const uint32_t count = list->count;
    if (count < 2) return true;
    uint32_t *order = calloc(count, sizeof *order + 2 * sizeof(bool));
    if (!order) return false;
    bool *numbered = (bool *)(order + count), *clashes = numbered + count;
    const uint32_t found = find_clashes(names, count, order, numbered);
    for (uint32_t i = 0; i < count; i++)
        if (numbered[i]) add_number(names[i], list->info[i].number);
    if (found && find_clashes(names, count, order, clashes))
        for (uint32_t i = 0; i < count; i++)
            if (!numbered[i]) add_number(names[i], list->info[i].number);
    if (found)
        say("warning: %u photographs would share names, so the numbers of their views are added",
            found);
    free(order);
    return true;
}

static size_t room_for(const rs_camera_info *info) {
    return strnlen(info->name, LONGEST_NAME) + (size_t)2 * ROOM_FOR_A_NUMBER;
}

char **photo_names_make(const rs_camera_list *list) {
    size_t bytes = list->count * sizeof(char *);
    for (uint32_t i = 0; i < list->count; i++) bytes += room_for(&list->info[i]);
    char **names = (char **)malloc(bytes);
    if (names) {
        const size_t skipped = shared_folders(list);
        char *text = (char *)(names + list->count);
        for (uint32_t i = 0; i < list->count; text += room_for(&list->info[i++]))
            write_plain(&list->info[i], skipped, names[i] = text);
    }
    if (names && make_distinct(list, names)) return names;
    free((void *)names);
    say("there is no memory for the names of %u photographs", list->count);
    return NULL;
}
