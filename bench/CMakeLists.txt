find_package(OpenGL QUIET COMPONENTS OpenGL EGL)
if(TARGET OpenGL::OpenGL AND TARGET OpenGL::EGL)
    add_library(gl_peer STATIC peer.c gl_peer.c gl_context.c)
    target_link_libraries(gl_peer PRIVATE OpenGL::OpenGL OpenGL::EGL)
else()
    message(STATUS "EGL was not found: the benchmark has no OpenGL, and the llvmpipe test skips")
    add_library(gl_peer STATIC peer.c gl_absent.c)
endif()
target_include_directories(gl_peer INTERFACE .)
target_link_libraries(gl_peer PUBLIC rastrum_core)

# The program carries its script, as a list of characters, so that it runs from anywhere.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS nvdiffrast_peer.py)
file(READ nvdiffrast_peer.py script HEX)
string(REGEX REPLACE "(..)" "0x\\1," script "${script}")
file(CONFIGURE OUTPUT nvdiffrast_peer.py.inc CONTENT "${script}\n")

add_executable(rastrum-bench floor.c main.c measure.c nvdiffrast_peer.c report.c scan.c
                             splat_room.c workloads.c)
target_include_directories(rastrum-bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
if(TARGET rastrum_kernels)
    target_compile_definitions(rastrum-bench PRIVATE RS_WITH_CUDA)
endif()
target_link_libraries(rastrum-bench PRIVATE gl_peer)

add_executable(rastrum-bench-load load/main.c load/inputs.c load/jobs.c)
target_link_libraries(rastrum-bench-load PRIVATE rastrum_core ${CMAKE_DL_LIBS})

set_target_properties(rastrum-bench rastrum-bench-load
                      PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(RASTRUM_TESTS)
    # It fails if OpenGL, where there is one, covers other pixels.
    add_test(NAME bench COMMAND rastrum-bench --backend cpu --frames 1 --json - dense-1m)
endif()
