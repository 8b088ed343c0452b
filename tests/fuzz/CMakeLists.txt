# The target is always compiled, so that it cannot rot.
add_library(fuzz_target OBJECT target.c mutator.c)
target_link_libraries(fuzz_target PRIVATE test_support)
if(NOT CMAKE_C_COMPILER_ID STREQUAL Clang)
    return()
endif()

# The readers again, instrumented, and without the back ends, which take minutes to sanitize.
get_target_property(sources rastrum_core SOURCES)
list(FILTER sources INCLUDE REGEX "/src/(base|scene|io)/")
add_library(fuzzed STATIC EXCLUDE_FROM_ALL ${sources})
target_compile_options(fuzzed PRIVATE -fsanitize=fuzzer-no-link)
target_compile_definitions(fuzzed PRIVATE RS_FUZZED
                                          $<TARGET_PROPERTY:rastrum_core,COMPILE_DEFINITIONS>)
target_include_directories(fuzzed PUBLIC .. $<TARGET_PROPERTY:rastrum_core,INCLUDE_DIRECTORIES>)
get_target_property(libraries rastrum_core LINK_LIBRARIES)
target_link_libraries(fuzzed PUBLIC ${libraries})

add_executable(fuzz EXCLUDE_FROM_ALL target.c mutator.c ../support/allocator.c
                                     ../support/invariants.c)
target_link_libraries(fuzz PRIVATE fuzzed)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer ${wrap_allocator} LINKER:--wrap=pthread_create)
