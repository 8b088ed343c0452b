/* The window of rastrum view. */
#ifndef RASTRUM_VIEWER_VIEWER_H
#define RASTRUM_VIEWER_VIEWER_H

#include "app/cli/options.h"

/* Opens a window and serves it until it closes. */
bool viewer_run(const options *opts);

#endif
