# Image decoders and encoders.

pkg_check_modules(PNG REQUIRED IMPORTED_TARGET libpng)
pkg_check_modules(JPEG REQUIRED IMPORTED_TARGET libjpeg)
pkg_check_modules(WEBP REQUIRED IMPORTED_TARGET libwebp)
target_link_libraries(rastrum_core PUBLIC PkgConfig::PNG PkgConfig::JPEG PkgConfig::WEBP)

# Not every giflib has a pkg-config file.
find_path(GIF_INCLUDE_DIR gif_lib.h REQUIRED)
find_library(GIF_LIBRARY gif REQUIRED)
target_include_directories(rastrum_core SYSTEM PRIVATE ${GIF_INCLUDE_DIR})
target_link_libraries(rastrum_core PRIVATE ${GIF_LIBRARY})

# Before 4.5, libtiff can be kept from printing only for the whole process.
find_package(TIFF 4.5 QUIET)
if(TIFF_FOUND)
    target_link_libraries(rastrum_core PRIVATE TIFF::TIFF)
    set_property(SOURCE src/io/image/tiff_read.c APPEND PROPERTY COMPILE_DEFINITIONS RS_WITH_TIFF)
else()
    message(STATUS "libtiff 4.5 (libtiff-dev) is missing: this build reads no TIFF images")
endif()

# Debian's Imath reports a faulty installation when its Python module, unused here, is absent.
function(find_openexr_quietly)
    set(CMAKE_MESSAGE_LOG_LEVEL NOTICE)
    find_package(OpenEXR 3.1 CONFIG QUIET)
endfunction()

# Only OpenEXR's C library is linked. It is new in 3.1, and its pkg-config file names the others too.
if(RASTRUM_OPENEXR)
    find_openexr_quietly()
endif()
if(RASTRUM_OPENEXR AND TARGET OpenEXR::OpenEXRCore)
    target_link_libraries(rastrum_core PRIVATE OpenEXR::OpenEXRCore)
    set_property(SOURCE src/io/image/exr_read.c src/io/image/exr_write.c
                 APPEND PROPERTY COMPILE_DEFINITIONS RS_WITH_OPENEXR)
else()
    message(STATUS "OpenEXR 3.1 (libopenexr-dev) is missing or off: this build has no .exr files")
endif()
