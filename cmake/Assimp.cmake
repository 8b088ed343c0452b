# Assimp, for the formats without a reader of ours.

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
