/* Rough nanoseconds on one core, by which a scene file's progress is divided. */
#ifndef RS_IO_SCENE_FILE_COST_H
#define RS_IO_SCENE_FILE_COST_H

#include "io/scene_file/sections.h"

enum { RS_SHAPE_PERCENT = 20 }; /* of a shape's cost goes to making it, and the rest to clusters */

/* Of an object's model or shape, and of all the distinct ones. The JSON may be wrong in any way. */
double rs_object_cost(const rs_reader *reader, const json_t *object);
double rs_objects_cost(const rs_reader *reader, const json_t *objects);

#endif
