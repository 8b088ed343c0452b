/* Reference counts for a frame's memory. Nothing here touches Python, so a tensor may be dropped on
 * any thread, with or without the GIL, and after the interpreter has gone. */
#ifndef RS_PYTHON_BUFFER_H
#define RS_PYTHON_BUFFER_H

#include "rastrum.h"

/* Keeps the outputs that were released last, so that their renderer can reuse the memory. */
typedef struct buffer_cache buffer_cache;

buffer_cache *buffer_cache_create(void);
rs_outputs *buffer_cache_take(buffer_cache *self); /* NULL if it is empty */
void buffer_cache_close(buffer_cache *self);

/* Outputs, or a block of host memory, with a reference count that starts at one. */
typedef struct shared_buffer shared_buffer;

shared_buffer *buffer_of_outputs(rs_outputs *outputs, buffer_cache *cache); /* or destroys them */
shared_buffer *buffer_of_host_memory(size_t bytes, void **memory);
void buffer_retain(shared_buffer *self);
void buffer_release(shared_buffer *self);

#endif
