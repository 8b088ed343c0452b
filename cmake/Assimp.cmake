# Assimp, for the formats without a reader of ours. Only the program rastrum-assimp links it. The
# library starts that program, which it finds in the folder of the file that holds its own code.

if(RASTRUM_ASSIMP)
    # Some distributions' assimp.pc has wrong flags, so it gives only hints.
    pkg_get_variable(assimp_includedir assimp includedir)
    pkg_get_variable(assimp_libdir assimp libdir)
    find_path(ASSIMP_INCLUDE_DIR assimp/SmallVector.h HINTS ${assimp_includedir}) # new in 5.1
    find_library(ASSIMP_LIBRARY assimp HINTS ${assimp_libdir})
endif()
if(NOT (RASTRUM_ASSIMP AND ASSIMP_INCLUDE_DIR AND ASSIMP_LIBRARY))
    message(STATUS "Assimp (libassimp-dev) is missing or off: this build reads no FBX or COLLADA")
    return()
endif()

file(GLOB assimp_sources CONFIGURE_DEPENDS src/assimp/*.c)
add_executable(rastrum_assimp ${assimp_sources})
target_include_directories(rastrum_assimp SYSTEM PRIVATE ${ASSIMP_INCLUDE_DIR})
target_link_libraries(rastrum_assimp PRIVATE rastrum_core ${ASSIMP_LIBRARY})
target_link_options(rastrum_assimp PRIVATE LINKER:--as-needed) # it starts once for each file
set_target_properties(rastrum_assimp PROPERTIES OUTPUT_NAME rastrum-assimp
                                                INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS rastrum_assimp RUNTIME DESTINATION ${CMAKE_INSTALL_LIBDIR})
set_property(SOURCE src/io/assimp/read.c APPEND PROPERTY COMPILE_DEFINITIONS RS_WITH_ASSIMP)

# Tests hold the library's code themselves, so their folder needs the program too.
if(RASTRUM_TESTS)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    file(CREATE_LINK ../rastrum-assimp ${PROJECT_BINARY_DIR}/tests/rastrum-assimp SYMBOLIC)
endif()

function(build_assimp_with_its_users)
    foreach(target rastrum test_support rastrum-bench rastrum-bench-load)
        if(TARGET ${target})
            add_dependencies(${target} rastrum_assimp)
        endif()
    endforeach()
endfunction()
cmake_language(DEFER CALL build_assimp_with_its_users) # once they are all defined
