/* A scene's instances as a tree, and which of them are hidden. Neighbours from one file form a
 * branch, and within it those of one name. So every node is a range of instances. */
#ifndef RASTRUM_VIEWER_MODEL_PARTS_H
#define RASTRUM_VIEWER_MODEL_PARTS_H

#include "rastrum.h"

typedef enum part_level { LEVEL_FILE, LEVEL_OBJECT, LEVEL_INSTANCE } part_level;

typedef struct part {
    uint32_t first, count; /* a count of 0 is no part */
    part_level level;
} part;

typedef struct parts {
    uint32_t instances;
    uint8_t *flags;          /* for each instance */
    uint32_t *hidden_before; /* likewise, and for the end: how many before it are hidden */
    bool edited, pending;    /* by the user, ever; and since parts_apply */

    char filter[128]; /* unless empty, only what has this in its name or its material's is listed */
    part *rows;       /* the nodes that are listed, from the top */
    uint32_t row_count;
    bool rows_are_stale;
} parts;

/* Of a scene with `count` instances. Reports a lack of memory. Call parts_free afterwards either
 * way. */
bool parts_build(parts *self, const rs_scene *scene, uint32_t count);
void parts_free(parts *self);

/* After a reload: takes over what was hidden and opened, if the tree has the same shape. */
bool parts_inherit(parts *self, const parts *earlier);

void parts_list_rows(parts *self, const rs_scene *scene); /* if they are stale */
bool parts_is_open(const parts *self, part node);
void parts_toggle_open(parts *self, part node);

/* Opens the branches above an instance. Returns its row, or row_count if the filter leaves it out.
 */
uint32_t parts_reveal(parts *self, const rs_scene *scene, uint32_t instance);

uint32_t parts_hidden_in(const parts *self, part node);
void parts_show(parts *self, part node, bool visible);
void parts_isolate(parts *self, part node);

/* Hides and shows the instances that the user chose, which then follow no animation. */
void parts_apply(parts *self, rs_scene *scene);

/* After a new pose: takes over which of the others it hides. */
void parts_follow(parts *self, const rs_scene *scene);

/* The hidden instances as --hide takes them, to be freed. NULL if memory is exhausted. */
char *parts_hidden_ranges(const parts *self);

#endif
