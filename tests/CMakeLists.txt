pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(NOT CMOCKA_FOUND)
    message(STATUS "cmocka was not found: this build has no tests")
    return()
endif()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC rastrum_core PkgConfig::CMOCKA)

set(wrap_allocator LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free)

# What the viewer needs of the program.
list(FILTER app_sources INCLUDE REGEX "/src/app/(util|cli|scene)/")
add_library(viewer_support STATIC EXCLUDE_FROM_ALL ${app_sources})
target_link_libraries(viewer_support PRIVATE rastrum_core)

# Each test_NAME.c, in any folder, is a program, run from the project's root.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS test_*.c)
if(NOT TARGET rastrum_viewer)
    list(FILTER test_sources EXCLUDE REGEX "/test_viewer[^/]*$")
elseif(NOT SDL2_FOUND)
    list(FILTER test_sources EXCLUDE REGEX "/test_viewer_window[^/]*$")
endif()
if(NOT WEBSOCKETS_FOUND)
    list(FILTER test_sources EXCLUDE REGEX "/test_viewer_web[^/]*$")
endif()
foreach(source ${test_sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE test_support)
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77
                         ENVIRONMENT RASTRUM_PROGRAM=$<TARGET_FILE:rastrum_app>)
    if(name MATCHES "^test_(cli|viewer_window)")
        add_dependencies(${name} rastrum_app)
    elseif(name MATCHES "^test_viewer")
        target_link_libraries(${name} PRIVATE rastrum_viewer viewer_support rastrum_core)
        add_dependencies(${name} rastrum_app)
    elseif(name STREQUAL test_app_loading)
        foreach(part scene/loading util/progress_bar util/text)
            target_sources(${name} PRIVATE ../src/app/${part}.c)
        endforeach()
    elseif(name STREQUAL test_out_of_memory)
        target_link_options(${name} PRIVATE ${wrap_allocator})
    endif()
endforeach()
if(TARGET test_viewer_panels)
    target_sources(test_viewer_panels PRIVATE app/viewer_driver.c)
endif()
find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
    add_test(NAME test_check_includes
             COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/scripts/test_check_includes.py)
endif()
add_subdirectory(pipeline)
add_subdirectory(fuzz)
if(TARGET rastrum_kernels)
    add_subdirectory(driver)
endif()

add_test(NAME docs_links COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/links.sh README.md docs
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

# A sanitized library links only into programs that are sanitized too.
if(PROJECT_IS_TOP_LEVEL AND NOT RASTRUM_SANITIZE)
    foreach(source prefix TGZ DEB)
        add_test(NAME install_${source}
                 COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/check.sh ${PROJECT_BINARY_DIR} ${source})
        set_tests_properties(install_${source} PROPERTIES SKIP_RETURN_CODE 77
                             RESOURCE_LOCK install_manifest)
    endforeach()
endif()
