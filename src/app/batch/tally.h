/* Prints a batch's progress to standard error. It is not thread-safe. */
#ifndef RASTRUM_APP_BATCH_TALLY_H
#define RASTRUM_APP_BATCH_TALLY_H

#include "app/batch/task.h"
#include "app/util/progress_bar.h"

typedef struct tally {
    size_t total, ends[TASK_END_COUNT];
    size_t incomplete, with_warnings; /* of those that have their outputs */
    size_t skipped_files;
    double start_ms, logged_ms;
    progress_bar bar;
} tally;

tally tally_begin(const model_list *models);

void tally_count(tally *self, task_end end, uint8_t flags);

/* Counts a result, and prints its warnings and its failure. */
void tally_add(tally *self, const model *item, const task_result *result);

/* Prints the totals. Returns whether every model has its outputs. */
bool tally_end(tally *self);

#endif
