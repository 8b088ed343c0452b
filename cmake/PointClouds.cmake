# Decoders for compressed point clouds and splats.

pkg_check_modules(LZF REQUIRED IMPORTED_TARGET liblzf)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
target_link_libraries(rastrum_core PUBLIC PkgConfig::LZF PkgConfig::ZSTD)

find_path(LASZIP_INCLUDE_DIR laszip/laszip_api.h)
find_library(LASZIP_LIBRARY laszip)
if(RASTRUM_LASZIP AND LASZIP_INCLUDE_DIR AND LASZIP_LIBRARY)
    enable_language(CXX)
    target_sources(rastrum_core PRIVATE ${PROJECT_SOURCE_DIR}/src/io/points/laszip_shim.cpp)
    target_include_directories(rastrum_core SYSTEM PUBLIC ${LASZIP_INCLUDE_DIR})
    target_link_libraries(rastrum_core PUBLIC ${LASZIP_LIBRARY})
    set_property(SOURCE src/io/points/laz.c APPEND PROPERTY COMPILE_DEFINITIONS RS_WITH_LASZIP)
    set_property(SOURCE src/io/points/laszip_shim.cpp APPEND PROPERTY COMPILE_OPTIONS
                 -std=c++17 -fvisibility=hidden -Wall -Wextra $<$<BOOL:${RASTRUM_WERROR}>:-Werror>)
else()
    message(STATUS "LASzip is missing or off: this build reads no LAZ files")
endif()
