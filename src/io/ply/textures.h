/* The images that a PLY file's "comment TextureFile" lines name. */
#ifndef RS_IO_PLY_TEXTURES_H
#define RS_IO_PLY_TEXTURES_H

#include "io/ply/file.h"

/* Adds them to the scene. `images` has one for each name, which stays zero, with a warning, if the
 * file cannot be read. */
bool rs_ply_load_textures(const rs_ply_file *file, rs_image *images, rs_progress progress);

/* Lists their files, for a mesh that cannot show them. */
bool rs_ply_mention_textures(const rs_ply_file *file);

#endif
