# The Python package, gathered in the build folder's python/rastrum, from where it can be imported
# or packed into a wheel.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
set(package ${CMAKE_CURRENT_BINARY_DIR}/rastrum)

file(GLOB native_sources CONFIGURE_DEPENDS native/*.c)
add_library(rastrum_native MODULE ${native_sources})
target_compile_definitions(rastrum_native PRIVATE Py_LIMITED_API=0x030A0000)
target_link_libraries(rastrum_native PRIVATE Python::Module rastrum)
set_target_properties(rastrum_native PROPERTIES OUTPUT_NAME _native PREFIX "" SUFFIX .abi3.so
                      LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN)

# The program again, from the same objects, linked to find the library in the package.
add_executable(rastrum_packaged $<TARGET_OBJECTS:rastrum_app>)
get_target_property(libraries rastrum_app LINK_LIBRARIES)
target_link_libraries(rastrum_packaged PRIVATE ${libraries})
set_target_properties(rastrum_packaged PROPERTIES OUTPUT_NAME rastrum
                      RUNTIME_OUTPUT_DIRECTORY ${package}/bin INSTALL_RPATH $ORIGIN/..)
set(binaries rastrum_native rastrum_packaged)

# The viewer without its window, for rastrum.show.
if(TARGET rastrum_viewer)
    list(FILTER app_sources INCLUDE REGEX "/src/app/(util|cli|scene)/")
    add_library(rastrum_show MODULE viewer/show.c ${app_sources})
    target_link_libraries(rastrum_show PRIVATE rastrum_viewer rastrum PkgConfig::UTF8PROC)
    target_link_options(rastrum_show PRIVATE LINKER:--version-script=${exports} LINKER:-z,defs)
    set_target_properties(rastrum_show PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package}
                          INSTALL_RPATH $ORIGIN)
    list(APPEND binaries rastrum_show)
endif()

# The package's own library comes before any on LD_LIBRARY_PATH.
foreach(target ${binaries})
    set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
    target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
endforeach()

# A distribution installs pycparser for its own Python, which need not be the one that was found.
set(generator_python ${Python_EXECUTABLE})
execute_process(COMMAND ${Python_EXECUTABLE} -c "import pycparser" RESULT_VARIABLE missing
                ERROR_QUIET)
if(missing AND EXISTS /usr/bin/python3)
    set(generator_python /usr/bin/python3)
endif()
set(generator ${CMAKE_CURRENT_SOURCE_DIR}/tools/generate_binding.py)
# In the order that rastrum.h includes them, as a part may use an earlier one's types.
file(STRINGS ${PROJECT_SOURCE_DIR}/src/rastrum.h header_parts REGEX "^#include \"rastrum/")
list(TRANSFORM header_parts REPLACE "^#include \"(.*)\".*$" "${PROJECT_SOURCE_DIR}/src/\\1")
set(headers ${PROJECT_SOURCE_DIR}/src/rastrum.h ${header_parts}
            ${CMAKE_CURRENT_SOURCE_DIR}/native/cameras.h)
add_custom_command(OUTPUT ${package}/_header.py DEPENDS ${generator} ${headers}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${package}
    COMMAND ${generator_python} ${generator} ${package}/_header.py ${CMAKE_C_COMPILER} ${headers}
    COMMENT "Generating the Python binding with pycparser" VERBATIM)

file(GLOB modules CONFIGURE_DEPENDS rastrum/*.py rastrum/*.pyi rastrum/py.typed)
file(GLOB torch_modules CONFIGURE_DEPENDS rastrum/torch/*.py)
add_custom_target(rastrum_python ALL DEPENDS ${package}/_header.py
    COMMAND ${CMAKE_COMMAND} -E copy_if_different ${modules} ${package}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${package}/torch
    COMMAND ${CMAKE_COMMAND} -E copy_if_different ${torch_modules} ${package}/torch
    COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:rastrum>
            ${package}/$<TARGET_SONAME_FILE_NAME:rastrum>
    VERBATIM)

# The manual and the example scenes, laid out as in the checkout, so that their links work.
add_custom_command(TARGET rastrum_python POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${package}/manual
    COMMAND ${CMAKE_COMMAND} -E make_directory ${package}/manual
    COMMAND cp --recursive --parents ${manual} docs scenes assets ${package}/manual
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${package}/manual/docs/contributing
    COMMAND ${CMAKE_COMMAND} -E copy cmake/contributing.md
            ${package}/manual/docs/contributing/README.md
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM)
add_dependencies(rastrum_python ${binaries})
if(TARGET rastrum_assimp)
    add_custom_command(TARGET rastrum_python POST_BUILD VERBATIM
        COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:rastrum_assimp> ${package})
endif()

# pip installs this component. The same rule makes a project of the gathered folder, so that pip
# can pack a finished build, given cmake.source-dir=BUILD/python.
set(rule DESTINATION . USE_SOURCE_PERMISSIONS COMPONENT python EXCLUDE_FROM_ALL
         PATTERN __pycache__ EXCLUDE)
install(DIRECTORY ${package} ${rule})
file(CONFIGURE OUTPUT CMakeLists.txt @ONLY CONTENT [[
cmake_minimum_required(VERSION 3.22)
project(rastrum_wheel NONE)
install(DIRECTORY rastrum @rule@)
]])
