/* An animated model for tests of the program. */
#ifndef RS_TESTS_MOVING_MODEL_H
#define RS_TESTS_MOVING_MODEL_H

/* Writes moving.gltf and moving.bin in the scratch folder: a triangle about the Z axis, which rests
 * at z = -1. "near" takes it from z = 0 to 2 in 2 s, and "far" from z = 0 to -4 in 1 s. It is unlit
 * and white, or red in the variant "jo's". */
void write_moving_model(void);

#endif
