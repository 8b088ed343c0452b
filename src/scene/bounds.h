/* Boxes around a scene. */
#ifndef RS_SCENE_BOUNDS_H
#define RS_SCENE_BOUNDS_H

#include "scene/box.h"
#include "scene/mesh/moved_meshes.h"

/* The box of all vertices as drawn, to a float's precision; zero if nothing is drawn. A mesh that
 * renderers have moved counts as it was last set, and one of splats by the box of their centres. */
rs_box rs_scene_bounds(const rs_scene *scene);

/* What a camera frames: the same, but with splats by the box of their subject. */
rs_box rs_scene_subject_bounds(const rs_scene *scene);

/* That as one renderer draws it. `moved` may be NULL. */
rs_box rs_scene_subject_bounds_with(const rs_scene *scene, const rs_moved_meshes *moved);

/* A box that holds all but the splats, from each mesh's own box alone: quick enough for every
 * frame. */
rs_box rs_scene_loose_bounds(const rs_scene *scene, const rs_moved_meshes *moved);

/* The same without the instances that have a slot in worlds. It is inside out if none is left. */
rs_box rs_scene_loose_bounds_without(const rs_scene *scene, const rs_moved_meshes *moved,
                                     const uint32_t *slots);

/* Likewise for the subject's box. */
rs_box rs_scene_subject_bounds_without(const rs_scene *scene, const rs_moved_meshes *moved,
                                       const uint32_t *slots);

#endif
