/* The socket to the library. If it fails, nobody is listening, and the process ends. */
#ifndef RS_ASSIMP_PARENT_H
#define RS_ASSIMP_PARENT_H

#include "base/file.h"
#include "io/assimp/protocol.h"

/* Cuts the process off from all else that it inherited, and tells the parent that it has started.
 * Fails if there is no socket. */
bool rs_parent_connect(void);

void rs_parent_send(rs_assimp_message message, const char *text);
__attribute__((format(printf, 1, 2))) void rs_parent_warn(const char *format, ...);
void rs_parent_send_array(const void *items, size_t count, size_t item_size);

/* Raises the memory limit to suit the file. Its data is NULL if the parent has no such file. */
rs_bytes rs_parent_receive_file(void);

_Noreturn void rs_parent_finish(void);

#endif
