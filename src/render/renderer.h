#ifndef RS_RENDER_RENDERER_H
#define RS_RENDER_RENDERER_H

#include "render/context.h"
#include "render/light/shadows.h"

rs_context *rs_renderer_context(rs_renderer *renderer);
const rs_shadows *rs_renderer_shadows(const rs_renderer *renderer);

#endif
