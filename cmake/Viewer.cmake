# The window of `rastrum view`. Only the program links SDL2; without it, the command says so.

if(NOT RASTRUM_VIEWER)
    message(STATUS "RASTRUM_VIEWER is off: this build has no viewer")
    return()
endif()
pkg_check_modules(SDL2 IMPORTED_TARGET sdl2>=2.0.18)
if(NOT SDL2_FOUND)
    message(STATUS "SDL2 was not found: this build has no viewer")
    return()
endif()

file(GLOB_RECURSE viewer_sources CONFIGURE_DEPENDS src/app/viewer/*.c)
add_library(rastrum_viewer STATIC ${viewer_sources})
target_include_directories(rastrum_viewer PUBLIC src)
target_link_libraries(rastrum_viewer PUBLIC PkgConfig::SDL2 PkgConfig::JANSSON Threads::Threads m)
target_link_libraries(rastrum_app PRIVATE rastrum_viewer)
target_compile_definitions(rastrum_app PRIVATE RASTRUM_WITH_VIEWER)
