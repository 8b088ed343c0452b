# The same tests for each back end: NAME_cpu and NAME_cuda. `ctest -L cuda` runs the GPU's.
function(add_backend_tests name source)
    foreach(backend cpu cuda)
        set(program ${name}_${backend})
        string(TOUPPER RS_BACKEND_${backend} constant)
        add_executable(${program} ${source})
        target_compile_definitions(${program} PRIVATE TEST_BACKEND=${constant})
        target_link_libraries(${program} PRIVATE pipeline_tests ${ARGN})
        set_target_properties(${program} PROPERTIES
                              RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
        add_test(NAME ${program} COMMAND ${program} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
        set_tests_properties(${program} PROPERTIES SKIP_RETURN_CODE 77 LABELS ${backend})
    endforeach()
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/(main|llvmpipe)\\.c$")
add_library(pipeline_tests STATIC ${sources})
target_link_libraries(pipeline_tests PUBLIC test_support)

add_backend_tests(test_pipeline main.c)
if(RASTRUM_BENCH)
    add_backend_tests(test_llvmpipe llvmpipe.c gl_peer)
endif()
