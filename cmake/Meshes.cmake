# Decoders for compressed meshes.

find_library(MESHOPTIMIZER_LIBRARY meshoptimizer REQUIRED)
target_link_libraries(rastrum_core PUBLIC ${MESHOPTIMIZER_LIBRARY})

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
