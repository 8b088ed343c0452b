/* Work on every chunk of a file at once. */
#include "base/parallel.h"
#include "io/obj/model.h"

typedef struct chunk_loop {
    const rs_obj_model *model;
    bool (*task)(const rs_obj_model *model, rs_obj_chunk *chunk);
} chunk_loop;

static void run_task(void *context, size_t index) {
    const chunk_loop *loop = context;
    rs_obj_chunk *chunk = &loop->model->chunks[index];
    if (loop->task(loop->model, chunk)) chunk->error.status = RS_OK;
}

bool rs_obj_for_each_chunk(rs_obj_model *model, double percent,
                           bool (*task)(const rs_obj_model *model, rs_obj_chunk *chunk)) {
    if (!rs_parallel_step(0, model->chunk_count, run_task, &(chunk_loop){model, task},
                          rs_percent(model->reader->progress, percent), model->reader->err))
        return false;
    for (size_t i = 0; i < model->chunk_count; i++) {
        const rs_obj_chunk *chunk = &model->chunks[i];
        if (chunk->error.status == RS_OK) continue;
        *model->reader->err = chunk->error;
        if (chunk->error_at)
            rs_error_prefix(model->reader->err, "line %zu",
                            rs_text_line_number(model->text, chunk->error_at));
        return false;
    }
    return true;
}
