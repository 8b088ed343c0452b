# Languages, warnings and the floating-point rules that keep the back ends equal.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)

# Without contraction, a multiply and an add fuse only where the source says fmaf. Nothing reads
# errno or exception flags after maths, and loops that had to keep them could not be vectorised.
set(c_flags -ffp-contract=off -fno-math-errno -fno-trapping-math
            -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla)
if(CMAKE_C_COMPILER_ID MATCHES Clang)
    list(APPEND c_flags -Wno-pass-failed) # a loop that it leaves scalar is slower, and still right
endif()
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 12)
    # It gives false alarms for designated initializers and for array parameters.
    list(APPEND c_flags -Wno-missing-field-initializers -Wno-stringop-overread)
endif()
if(RASTRUM_WERROR)
    list(APPEND c_flags -Werror)
endif()
if(RASTRUM_SANITIZE)
    set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
    list(APPEND c_flags ${sanitizers} -fno-omit-frame-pointer -DRS_SANITIZED)
    add_link_options(${sanitizers})
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${c_flags}>")
