# Image decoders and encoders.

pkg_check_modules(PNG REQUIRED IMPORTED_TARGET libpng)
pkg_check_modules(JPEG REQUIRED IMPORTED_TARGET libjpeg)
pkg_check_modules(WEBP REQUIRED IMPORTED_TARGET libwebp)
target_link_libraries(rastrum_core PUBLIC PkgConfig::PNG PkgConfig::JPEG PkgConfig::WEBP)

# Only OpenEXR's C library is linked. It is new in 3.1, and its pkg-config file names the others too.
if(RASTRUM_OPENEXR)
    find_package(OpenEXR 3.1 CONFIG QUIET)
endif()
if(RASTRUM_OPENEXR AND TARGET OpenEXR::OpenEXRCore)
    target_link_libraries(rastrum_core PRIVATE OpenEXR::OpenEXRCore)
    set_property(SOURCE src/io/image/exr_write.c APPEND PROPERTY COMPILE_DEFINITIONS RS_WITH_OPENEXR)
else()
    message(STATUS "OpenEXR 3.1 (libopenexr-dev) is missing or off: this build writes no .exr files")
endif()
