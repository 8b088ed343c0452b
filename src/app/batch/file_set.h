/* The files that a batch wrote in a model's folder, as its stamp tells them. */
#ifndef RASTRUM_APP_BATCH_FILE_SET_H
#define RASTRUM_APP_BATCH_FILE_SET_H

#include "app/batch/config.h"

#define CAMERAS_FILE "cameras.json"
#define INSTANCES_FILE "instances.json"

typedef struct file_set {
    char outputs[OUTPUT_COUNT * MAX_PATTERN]; /* such as ",color.png,ids.npy," */
    unsigned long views;
    const char **labels; /* sorted, each up to a slash or the end; NULL for plain numbers */
    size_t label_count;
} file_set;

/* From a line of the manifest and the labels of its views, which it points into. With NULL for
 * both, it is empty. It fails only when memory runs out. */
bool file_set_open(file_set *self, const char *line, const char *labels);
void file_set_close(file_set *self);

bool file_set_has(const file_set *self, const char *name);

#endif
