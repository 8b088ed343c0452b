cmake_minimum_required(VERSION 3.22)
project(rastrum VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "A software rasterizer that runs as CUDA kernels, or on the CPU")

option(RASTRUM_CUDA "Build the CUDA back end if a working toolkit is found" ON)
option(RASTRUM_VIEWER "Build the viewer" ON)
option(RASTRUM_DRACO "Read Draco meshes if Draco is found" ON)
option(RASTRUM_LASZIP "Read LAZ point clouds if LASzip is found" ON)
option(RASTRUM_ASSIMP "Read FBX, COLLADA and others if Assimp is found" ON)
option(RASTRUM_OPENEXR "Read and write OpenEXR files if OpenEXR is found" ON)
option(RASTRUM_PYTHON "Build the Python package" OFF)
option(RASTRUM_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(RASTRUM_BENCH "Build the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(RASTRUM_WERROR "Treat warnings as errors" OFF)
option(RASTRUM_SANITIZE "Build host code with ASan and UBSan" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Compilers.cmake)
include(cmake/Cuda.cmake)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(DEFLATE REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET expat)

# The library's objects. Tests link them directly, to reach what the shared library hides.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS
     src/base/*.c src/scene/*.c src/io/*.c src/render/*.c src/tensor/*.c src/device/cpu/*.c)
add_library(rastrum_core STATIC ${core_sources} src/device/timing.c src/load_to_renderer.c)
target_include_directories(rastrum_core PUBLIC src .)
target_compile_definitions(rastrum_core PRIVATE RS_VERSION="${PROJECT_VERSION}")
target_link_libraries(rastrum_core PUBLIC Threads::Threads PkgConfig::JANSSON PkgConfig::DEFLATE
                                          PkgConfig::UTF8PROC PkgConfig::ZIP PkgConfig::EXPAT
                                          m ${CMAKE_DL_LIBS})
# glibc has iconv, but where GNU libiconv is installed, as in conda, its header hides glibc's.
find_library(ICONV_LIBRARY iconv)
if(ICONV_LIBRARY)
    target_link_libraries(rastrum_core PUBLIC ${ICONV_LIBRARY})
endif()
include(cmake/Images.cmake)
include(cmake/Meshes.cmake)
include(cmake/PointClouds.cmake)
include(cmake/Assimp.cmake)

if(with_cuda)
    add_subdirectory(kernels)
    file(GLOB cuda_sources CONFIGURE_DEPENDS src/device/cuda/*.c)
    target_sources(rastrum_core PRIVATE ${cuda_sources} $<TARGET_OBJECTS:rastrum_kernels>)
    target_compile_definitions(rastrum_core PRIVATE RS_WITH_CUDA)
    target_link_libraries(rastrum_core PUBLIC CUDA::cudart_static stdc++)
endif()

add_library(rastrum SHARED $<TARGET_OBJECTS:rastrum_core>)
add_library(rastrum::rastrum ALIAS rastrum)
target_link_libraries(rastrum PRIVATE rastrum_core)
target_include_directories(rastrum PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>
                                          $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(rastrum PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                                         PUBLIC_HEADER src/rastrum.h)
# Hidden visibility does not reach static libraries, such as the CUDA runtime; the script does.
set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_link_options(rastrum PRIVATE LINKER:--version-script=${exports} LINKER:--as-needed)
set_target_properties(rastrum PROPERTIES LINK_DEPENDS ${exports})

file(GLOB_RECURSE app_sources CONFIGURE_DEPENDS src/app/*.c)
list(FILTER app_sources EXCLUDE REGEX /src/app/viewer/)
add_executable(rastrum_app ${app_sources})
target_link_libraries(rastrum_app PRIVATE rastrum Threads::Threads PkgConfig::JANSSON PkgConfig::UTF8PROC m)
set_target_properties(rastrum_app PROPERTIES OUTPUT_NAME rastrum)

include(cmake/Viewer.cmake)
include(cmake/Install.cmake)

# A sanitized library loads only into programs that are sanitized too.
if(RASTRUM_PYTHON AND NOT RASTRUM_SANITIZE)
    add_subdirectory(python)
endif()
if(RASTRUM_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(RASTRUM_BENCH)
    add_subdirectory(bench)
endif()
