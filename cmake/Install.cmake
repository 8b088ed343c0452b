# Installation and packages. Every path in them is relative, so an installed tree can be moved.

function(relative_path result from to)
    cmake_path(RELATIVE_PATH to BASE_DIRECTORY ${from} OUTPUT_VARIABLE path)
    set(${result} ${path} PARENT_SCOPE)
endfunction()

relative_path(bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(rastrum_app PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
install(TARGETS rastrum_app)
install(TARGETS rastrum EXPORT rastrum)
install(DIRECTORY src/rastrum TYPE INCLUDE)

# Scenes name their assets as ../assets/NAME, so the two folders stay side by side.
install(DIRECTORY scenes assets DESTINATION ${CMAKE_INSTALL_DATADIR}/rastrum)

# The manual keeps the checkout's layout, with all that it links to, so that its links work.
file(GLOB examples CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} python/examples/*.py
     python/examples/*.xml)
file(GLOB header_parts CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/rastrum/*.h)
set(manual README.md CHANGELOG.md LICENSE environment.yml src/rastrum.h ${header_parts} ${examples})
foreach(file ${manual})
    get_filename_component(folder ${file} DIRECTORY)
    install(FILES ${file} DESTINATION ${CMAKE_INSTALL_DOCDIR}/${folder})
endforeach()
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN contributing EXCLUDE)
install(FILES cmake/contributing.md DESTINATION ${CMAKE_INSTALL_DOCDIR}/docs/contributing
        RENAME README.md)
relative_path(doc_to_scenes ${CMAKE_INSTALL_FULL_DOCDIR} ${CMAKE_INSTALL_FULL_DATADIR}/rastrum/scenes)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links)
file(CREATE_LINK ${doc_to_scenes} ${PROJECT_BINARY_DIR}/links/scenes SYMBOLIC)
install(DIRECTORY ${PROJECT_BINARY_DIR}/links/ DESTINATION ${CMAKE_INSTALL_DOCDIR})

relative_path(pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
relative_path(prefix_to_lib ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
relative_path(prefix_to_include ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/rastrum.pc.in rastrum.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/rastrum.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/rastrum)
write_basic_package_version_file(rastrumConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/rastrumConfigVersion.cmake DESTINATION ${package_folder})
install(EXPORT rastrum NAMESPACE rastrum:: FILE rastrumConfig.cmake DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ DEB)
    set(CPACK_PACKAGE_VENDOR "The rastrum project")
    set(CPACK_PACKAGE_CONTACT "The rastrum project")
    set(CPACK_PACKAGE_DESCRIPTION "Renders glTF, OBJ and scene files with no graphics API.")
    set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
    set(CPACK_STRIP_FILES ON)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_SOURCE_GENERATOR TGZ)
    set(CPACK_SOURCE_IGNORE_FILES "/[.]git/" "^${PROJECT_SOURCE_DIR}/(build[^/]*|dist)/")
    set(CPACK_VERBATIM_VARIABLES ON)
    include(CPack)
endif()
