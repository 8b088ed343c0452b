/* The library makes its GPU the thread's current one. These put back what was there, so that
 * another framework's "current device" does not change under it. */
#ifndef RS_PYTHON_CONTEXT_H
#define RS_PYTHON_CONTEXT_H

#include "rastrum.h"

RS_API void *rs_python_get_context(void);         /* NULL if the thread has none */
RS_API void rs_python_set_context(void *context); /* accepts NULL */

#endif
