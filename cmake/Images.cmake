# Image decoders and encoders.

pkg_check_modules(WEBP REQUIRED IMPORTED_TARGET libwebp)
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)
target_include_directories(rastrum_core SYSTEM PUBLIC ${STB_INCLUDE_DIR})
target_link_libraries(rastrum_core PUBLIC PkgConfig::WEBP)

# On damaged images stb's arithmetic overflows, which spoils only pixels, and it copies no bytes to
# a null pointer. Its accesses to memory are still checked.
set(stb_options -fwrapv -fno-sanitize=shift,pointer-overflow,nonnull-attribute)
set_property(SOURCE src/io/stb_image.c APPEND PROPERTY COMPILE_OPTIONS ${stb_options})

# stb's JPEG writer shifts bits out of an int, which GCC and Clang define.
set_property(SOURCE src/io/image/jpeg_write.c APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=shift-base)
