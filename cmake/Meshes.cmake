# Decoders for compressed meshes.

find_path(MESHOPTIMIZER_INCLUDE_DIR meshoptimizer.h REQUIRED)
find_library(MESHOPTIMIZER_LIBRARY meshoptimizer REQUIRED)
target_include_directories(rastrum_core SYSTEM PUBLIC ${MESHOPTIMIZER_INCLUDE_DIR})
target_link_libraries(rastrum_core PUBLIC ${MESHOPTIMIZER_LIBRARY})

# Draco's pkg-config file is unusable on many systems: its paths are relative.
find_path(DRACO_INCLUDE_DIR draco/compression/decode.h)
find_library(DRACO_LIBRARY draco)
if(RASTRUM_DRACO AND DRACO_INCLUDE_DIR AND DRACO_LIBRARY)
    enable_language(CXX)
    target_sources(rastrum_core PRIVATE ${PROJECT_SOURCE_DIR}/src/io/gltf/draco_shim.cpp)
    target_include_directories(rastrum_core SYSTEM PUBLIC ${DRACO_INCLUDE_DIR})
    target_link_libraries(rastrum_core PUBLIC ${DRACO_LIBRARY})
    set_property(SOURCE src/io/gltf/draco.c APPEND PROPERTY COMPILE_DEFINITIONS RS_WITH_DRACO)
    set_property(SOURCE src/io/gltf/draco_shim.cpp APPEND PROPERTY COMPILE_OPTIONS
                 -std=c++17 -fvisibility=hidden -Wall -Wextra $<$<BOOL:${RASTRUM_WERROR}>:-Werror>)
else()
    message(STATUS "Draco (libdraco-dev) is missing or off: this build reads no Draco meshes")
endif()
