#ifndef RS_RENDER_RENDERER_H
#define RS_RENDER_RENDERER_H

#include "render/context.h"

rs_context *rs_renderer_context(rs_renderer *renderer);

#endif
