# `rastrum view`. Its window needs SDL2, which only the program links; without it, the command says so.

if(NOT RASTRUM_VIEWER)
    message(STATUS "RASTRUM_VIEWER is off: this build has no viewer")
    return()
endif()

file(GLOB_RECURSE viewer_sources CONFIGURE_DEPENDS src/app/viewer/*.c)
list(FILTER viewer_sources EXCLUDE REGEX "/display/window[^/]*$")
add_library(rastrum_viewer STATIC ${viewer_sources})
target_include_directories(rastrum_viewer PUBLIC src)
target_link_libraries(rastrum_viewer PUBLIC PkgConfig::JANSSON Threads::Threads m)
target_link_libraries(rastrum_app PRIVATE rastrum_viewer)
target_compile_definitions(rastrum_app PRIVATE RASTRUM_WITH_VIEWER)

set(window src/app/viewer/display/window)
pkg_check_modules(SDL2 IMPORTED_TARGET sdl2>=2.0.18)
if(SDL2_FOUND)
    target_sources(rastrum_app PRIVATE ${window}.c ${window}_events.c)
    target_link_libraries(rastrum_app PRIVATE PkgConfig::SDL2)
else()
    message(STATUS "SDL2 (libsdl2-dev) is missing: this build's viewer has no window")
    target_sources(rastrum_app PRIVATE ${window}_absent.c)
endif()
