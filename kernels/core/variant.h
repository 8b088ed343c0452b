/* Which cameras a file's code is for. A kernel is compiled for pinholes, and again for lenses by a
 * file that defines RS_CAMERAS and includes it, so that neither pays for the other. The CPU's
 * loops, and jobs that ask for it, choose as they run. */
#ifndef RS_CORE_VARIANT_H
#define RS_CORE_VARIANT_H

#define RS_PINHOLES 1
#define RS_LENSES 2
#define RS_ANY_CAMERAS 3

#if !defined(RS_CAMERAS) && defined(__CUDACC__)
#define RS_CAMERAS RS_PINHOLES
#elif !defined(RS_CAMERAS)
#define RS_CAMERAS RS_ANY_CAMERAS
#endif

/* The name of the launcher of a kernel that is compiled twice. */
#if RS_CAMERAS == RS_LENSES
#define RS_VARIANT_LAUNCH(name) rs_lens_##name##_launch
#else
#define RS_VARIANT_LAUNCH(name) rs_##name##_launch
#endif

#endif
