/* PLY files that hold Gaussian splats: as trainers write them, and PlayCanvas's compressed kind. */
#ifndef RS_IO_PLY_SPLATS_H
#define RS_IO_PLY_SPLATS_H

#include "io/ply/file.h"
#include "io/splats/decode.h"

/* From the header alone. */
bool rs_ply_holds_splats(const rs_ply_file *file);

/* Once the records are located. */
bool rs_ply_add_splats(const rs_ply_file *file);
bool rs_ply_add_packed_splats(const rs_ply_file *file, const rs_ply_element *vertices);

/* A set for `count` splats, as the comments describe it, of the degree that the properties f_rest_N
 * of `harmonics` have. That may be NULL. `per_channel` receives a third of their number. */
rs_splat_set *rs_ply_begin_splats(const rs_ply_file *file, size_t count,
                                  const rs_ply_element *harmonics, uint32_t *per_channel);

#endif
