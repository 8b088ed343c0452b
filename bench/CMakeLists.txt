find_package(OpenGL QUIET COMPONENTS OpenGL EGL)
if(TARGET OpenGL::OpenGL AND TARGET OpenGL::EGL)
    add_library(gl_peer STATIC gl_peer.c gl_context.c)
    target_link_libraries(gl_peer PRIVATE OpenGL::OpenGL OpenGL::EGL)
else()
    message(STATUS "EGL was not found: the benchmark has no peer, and the llvmpipe test skips")
    add_library(gl_peer STATIC gl_absent.c)
endif()
target_include_directories(gl_peer INTERFACE .)
target_link_libraries(gl_peer PUBLIC rastrum_core)

add_executable(rastrum-bench main.c measure.c scan.c workloads.c)
target_link_libraries(rastrum-bench PRIVATE gl_peer)

add_executable(rastrum-bench-load load/main.c load/inputs.c load/jobs.c)
target_link_libraries(rastrum-bench-load PRIVATE rastrum_core ${CMAKE_DL_LIBS})

set_target_properties(rastrum-bench rastrum-bench-load
                      PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
