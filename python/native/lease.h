/* Who holds a frame's memory. Nothing here touches Python, so a tensor may be dropped on any
 * thread, with or without the GIL, and after the interpreter has gone. */
#ifndef RS_PYTHON_LEASE_H
#define RS_PYTHON_LEASE_H

#include "rastrum.h"

/* Where the last frame that was given up waits for its renderer to use the memory again. */
typedef struct shelf shelf;

shelf *shelf_open(void);
rs_outputs *shelf_take(shelf *self); /* NULL if it is empty */
void shelf_close(shelf *self);

/* A count of the holders of some outputs, or of a block of host memory. It starts at one. */
typedef struct lease lease;

lease *lease_outputs(rs_outputs *outputs, shelf *home); /* destroys them if it fails */
lease *lease_host_memory(size_t bytes, void **memory);
void lease_share(lease *self);
void lease_end(lease *self);

#endif
