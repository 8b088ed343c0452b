#include "kernels/core/job.h"
#include "kernels/light/environment_filter.h"
#include "kernels/light/environment_lobes.h"
#include "kernels/light/environment_studio.h"
#include "kernels/light/sky_lights.h"

RS_JOB(integrate_lobes, rs_environment_tables)
RS_JOB(paint_studio, rs_studio_args)
RS_JOB(gather_patch, rs_filter_pass)
RS_JOB(merge_patches, rs_filter_pass)
RS_JOB(merge_sheen_light, rs_filter_pass)
RS_JOB(weigh_sky_row, rs_sky_light_args)
RS_JOB(seed_sky_light, rs_sky_light_args)
RS_JOB(assign_sky_patch, rs_sky_light_args)
RS_JOB(gather_sky_light, rs_sky_light_args)
RS_JOB(blur_texel, rs_filter_pass)
RS_JOB(mirror_texel, rs_filter_pass)
