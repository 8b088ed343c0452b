# Kernels that decide ids and depth must round as the CPU does. Those that only make colour need not.
file(GLOB_RECURSE exact RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cu)
set(approximate light/ao.cu shade/contours.cu rop/transmission.cu shade/shade.cu rop/resolve.cu rop/blend.cu
                rop/shade_resolve.cu shade/shade_lens.cu rop/resolve_lens.cu rop/blend_lens.cu
                rop/shade_resolve_lens.cu)
list(REMOVE_ITEM exact ${approximate})
set_source_files_properties(${exact} PROPERTIES COMPILE_OPTIONS --fmad=false)
set_source_files_properties(${approximate} PROPERTIES COMPILE_OPTIONS --use_fast_math)

add_library(rastrum_kernels OBJECT ${exact} ${approximate})
target_include_directories(rastrum_kernels PRIVATE ..)
target_compile_options(rastrum_kernels PRIVATE -Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers)
# Source lines, for Nsight Compute and compute-sanitizer, more than double the library's size.
target_compile_options(rastrum_kernels PRIVATE $<$<NOT:$<CONFIG:Release>>:-lineinfo>)
if(RASTRUM_WERROR)
    target_compile_options(rastrum_kernels PRIVATE --Werror=all-warnings -Xcompiler=-Werror)
endif()
