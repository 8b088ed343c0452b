# `rastrum view`. Its window needs SDL2, which only the program links; without it, the command says so.

if(NOT RASTRUM_VIEWER)
    message(STATUS "RASTRUM_VIEWER is off: this build has no viewer")
    return()
endif()

# Debian's Dear ImGui is a static library that needs stb. conda-forge's has no pkg-config file.
pkg_check_modules(IMGUI QUIET imgui)
find_path(IMGUI_HEADERS imgui.h HINTS ${IMGUI_INCLUDE_DIRS})
find_library(IMGUI_LIBRARY imgui HINTS ${IMGUI_LIBRARY_DIRS})
pkg_check_modules(FONTS IMPORTED_TARGET raqm fontconfig freetype2)
if(NOT IMGUI_HEADERS OR NOT IMGUI_LIBRARY OR NOT FONTS_FOUND)
    message(STATUS "Dear ImGui, Raqm or Fontconfig (libimgui-dev, libraqm-dev, libfontconfig-dev) is missing: "
                   "this build has no viewer")
    return()
endif()
enable_language(CXX)

file(GLOB_RECURSE viewer_sources CONFIGURE_DEPENDS src/app/viewer/*.c src/app/viewer/*.cpp)
list(FILTER viewer_sources EXCLUDE REGEX "/viewer/(display/window|web/)[^/]*$")
add_library(rastrum_viewer STATIC ${viewer_sources})
target_include_directories(rastrum_viewer PUBLIC src)
target_link_libraries(rastrum_viewer PUBLIC PkgConfig::JANSSON Threads::Threads m)
target_include_directories(rastrum_viewer SYSTEM PRIVATE ${IMGUI_HEADERS})
target_link_libraries(rastrum_viewer PRIVATE ${IMGUI_LIBRARY} ${IMGUI_LIBRARIES} PkgConfig::FONTS PkgConfig::UTF8PROC)
target_compile_options(rastrum_viewer PRIVATE
                       "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;$<$<BOOL:${RASTRUM_WERROR}>:-Werror>>")
set_target_properties(rastrum_viewer PROPERTIES CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden)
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

set(web ${PROJECT_SOURCE_DIR}/src/app/viewer/web)
pkg_check_modules(WEBSOCKETS libwebsockets>=4.0)
if(NOT WEBSOCKETS_FOUND)
    message(STATUS "libwebsockets (libwebsockets-dev) is missing: this build's viewer has no --web")
    target_sources(rastrum_viewer PRIVATE ${web}/web_absent.c)
    return()
endif()

# The page, with its script in it, as a C string.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${web}/page.html ${web}/page.js)
file(READ ${web}/page.html page)
file(READ ${web}/page.js script)
string(REPLACE @script@ "${script}" page "${page}")
string(HEX "${page}" page)
string(REGEX REPLACE "(..)" "0x\\1," page ${page})
file(CONFIGURE OUTPUT web_page.c CONTENT "const unsigned char web_page[] = {${page}0};\n")

file(GLOB web_sources CONFIGURE_DEPENDS ${web}/*.c)
list(REMOVE_ITEM web_sources ${web}/web_absent.c)
target_sources(rastrum_viewer PRIVATE ${web_sources} ${PROJECT_BINARY_DIR}/web_page.c)
# Its pkg-config file also names libraries that only it calls.
find_library(WEBSOCKETS_LIBRARY websockets HINTS ${WEBSOCKETS_LIBRARY_DIRS} REQUIRED)
target_include_directories(rastrum_viewer SYSTEM PRIVATE ${WEBSOCKETS_INCLUDE_DIRS})
target_link_libraries(rastrum_viewer PRIVATE ${WEBSOCKETS_LIBRARY} PkgConfig::JPEG PkgConfig::PNG)
