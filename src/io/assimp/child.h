/* The process that runs Assimp for one import, and the socket to it. */
#ifndef RS_IO_ASSIMP_CHILD_H
#define RS_IO_ASSIMP_CHILD_H

#include <sys/types.h>

#include "io/reader.h"

typedef struct rs_child {
    const rs_reader *reader; /* whose error is set, and whose progress callback may cancel */
    pid_t pid;               /* 0 once it is gone */
    int socket;
    uint64_t input_bytes, output_bytes;
    double waited_seconds;
    size_t at, end; /* of what is unread in the buffer */
    uint8_t buffer[16384];
} rs_child;

/* Starts it and sends it the reader's file. It must be stopped even if this fails. */
bool rs_child_start(rs_child *child, const rs_reader *reader);
void rs_child_stop(rs_child *child);

/* These fail if the child ends or passes a limit, or if the load is cancelled. */
bool rs_child_send_file(rs_child *child, const rs_bytes *file); /* NULL for a missing one */
bool rs_child_receive(rs_child *child, void *to, size_t size);
void *rs_child_receive_array(rs_child *child, uint64_t count, size_t item_size); /* to be freed */

/* Errors: the child needs more memory than it may have, or has broken the protocol. */
bool rs_child_fail_memory(const rs_child *child);
bool rs_child_fail_protocol(const rs_child *child);

#endif
