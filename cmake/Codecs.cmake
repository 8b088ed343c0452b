# Decoders for compressed textures and meshes, and Assimp for the formats without a reader of ours.

# On damaged images stb's arithmetic overflows, which spoils only pixels, and it copies no bytes to
# a null pointer. Its accesses to memory are still checked.
set(stb_options -fwrapv -fno-sanitize=shift,pointer-overflow,nonnull-attribute)
set_property(SOURCE src/io/stb_image.c APPEND PROPERTY COMPILE_OPTIONS ${stb_options})

pkg_check_modules(WEBP REQUIRED IMPORTED_TARGET libwebp)
find_library(MESHOPTIMIZER_LIBRARY meshoptimizer REQUIRED)
target_link_libraries(rastrum_core PUBLIC PkgConfig::WEBP ${MESHOPTIMIZER_LIBRARY}
                                          ${CMAKE_DL_LIBS})

if(RASTRUM_DRACO)
    pkg_check_modules(DRACO IMPORTED_TARGET draco)
endif()
if(RASTRUM_DRACO AND DRACO_FOUND)
    enable_language(CXX)
    # Draco's library has a copy of stb_image. Ours is hidden, so neither takes the other's place.
    target_sources(rastrum_core PRIVATE ${PROJECT_SOURCE_DIR}/src/io/gltf/draco_shim.cpp)
    target_link_libraries(rastrum_core PUBLIC PkgConfig::DRACO)
    set_property(SOURCE src/io/gltf/draco.c APPEND PROPERTY COMPILE_DEFINITIONS RS_WITH_DRACO)
    set_property(SOURCE src/io/gltf/draco_shim.cpp APPEND PROPERTY COMPILE_OPTIONS
                 -std=c++17 -fvisibility=hidden -Wall -Wextra $<$<BOOL:${RASTRUM_WERROR}>:-Werror>)
else()
    message(STATUS "Draco (libdraco-dev) is missing or off: this build reads no Draco meshes")
endif()

# Assimp is opened when a file first needs it, so that other files do not wait for it to load.
if(RASTRUM_ASSIMP)
    pkg_check_modules(ASSIMP assimp>=5.1)
endif()
if(RASTRUM_ASSIMP AND ASSIMP_FOUND)
    string(REGEX MATCH "^[0-9]+" assimp_major ${ASSIMP_VERSION})
    file(GLOB assimp_sources CONFIGURE_DEPENDS src/io/assimp/*.c)
    set_property(SOURCE ${assimp_sources} APPEND PROPERTY INCLUDE_DIRECTORIES ${ASSIMP_INCLUDE_DIRS})
    set_property(SOURCE ${assimp_sources} APPEND PROPERTY COMPILE_DEFINITIONS
                 RS_ASSIMP_LIBRARY="libassimp.so.${assimp_major}")
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libassimp${assimp_major})
else()
    get_target_property(sources rastrum_core SOURCES)
    list(FILTER sources EXCLUDE REGEX "/src/io/assimp/(import|materials|meshes|nodes|pose|weld)[.]c$")
    set_target_properties(rastrum_core PROPERTIES SOURCES "${sources}")
    message(STATUS "Assimp (libassimp-dev) is missing or off: this build reads no FBX, COLLADA or 3MF")
endif()

# stb's JPEG writer shifts bits out of an int, which GCC and Clang define.
set_property(SOURCE src/io/jpeg_write.c APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=shift-base)
