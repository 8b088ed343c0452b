# Image decoders and encoders.

pkg_check_modules(PNG REQUIRED IMPORTED_TARGET libpng)
pkg_check_modules(JPEG REQUIRED IMPORTED_TARGET libjpeg)
pkg_check_modules(WEBP REQUIRED IMPORTED_TARGET libwebp)
target_link_libraries(rastrum_core PUBLIC PkgConfig::PNG PkgConfig::JPEG PkgConfig::WEBP)
