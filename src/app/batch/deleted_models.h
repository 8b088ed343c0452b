/* Models that the manifest lists as rendered, but whose files are gone. */
#ifndef RASTRUM_APP_BATCH_DELETED_MODELS_H
#define RASTRUM_APP_BATCH_DELETED_MODELS_H

#include "app/batch/task.h"

/* Marks this shard's share of them as failed, and says how many. Their outputs stay. */
bool deleted_models_mark(batch_context *context, const model_list *models, rs_error *err);

#endif
