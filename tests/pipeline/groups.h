/* Each runs the tests of the file that it is named for, and returns how many failed. */
#ifndef RS_TESTS_GROUPS_H
#define RS_TESTS_GROUPS_H

int test_coverage(void);
int test_projection(void);
int test_faces(void);
int test_masks(void);
int test_blend_order(void);
int test_blend_alpha(void);
int test_points(void);
int test_lines(void);
int test_textures(void);
int test_lighting(void);
int test_materials(void);
int test_finishes(void);
int test_transmission(void);
int test_environment(void);
int test_shadows(void);
int test_shape(void);
int test_sky_shadows(void);
int test_color(void);
int test_outputs(void);
int test_surface_outputs(void);
int test_edits(void);
int test_empty_meshes(void);
int test_renderer(void);
int test_uploads(void);
int test_arguments(void);
int test_inspection(void);
int test_work(void);
int test_costs(void);
int test_sequences(void);
int test_poses(void);
int test_vertices(void);
int test_views(void);
int test_worlds(void);
int test_world_arrays(void);
int test_flow(void);
int test_lenses(void);
int test_splats(void);
int test_backdrops(void);
int test_culling(void);
int test_overflow(void);
int test_cuda_equals_cpu(void);

#endif
