/* A view, as the flags that give it again. */
#ifndef RASTRUM_VIEWER_FLAGS_H
#define RASTRUM_VIEWER_FLAGS_H

#include "app/scene/moment.h"

const char *shading_name(rs_shading shading);

/* One line on standard output. Settings that come from the scene file are left to it. */
void print_flags(const rs_view *view, moment at, const options *opts);

#endif
