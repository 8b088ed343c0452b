/* Checking a lens, and converting it to the form that the stages read. */
#ifndef RS_SCENE_LENS_H
#define RS_SCENE_LENS_H

#include "kernels/core/lens.h"
#include "rastrum.h"

/* Accepts NULL. */
bool rs_lens_check(const rs_lens *lens, rs_error *err);

/* Of a checked lens. It is zero for NULL, and for any lens that bends nothing. */
rs_lens_record rs_lens_record_of(const rs_lens *lens);

/* A pinhole as a lens, for one that shares a run with lenses. */
rs_lens_record rs_straight_lens(void);

#endif
