# Install rules and packages. Every installed file finds the others by relative paths, so the tree can be moved.
option(EVQ_INSTALL "Add evq's install rules" ${EVQ_IS_TOP_LEVEL})
if(NOT EVQ_INSTALL)
  return()
endif()

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(templates "${CMAKE_CURRENT_LIST_DIR}/package")
set(staged "${PROJECT_BINARY_DIR}/installed")
set(cmake_dir "${CMAKE_INSTALL_LIBDIR}/cmake/evq")
set(pkgconfig_dir "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
set(codegen_dir "${CMAKE_INSTALL_DATADIR}/evq/codegen")

# The path from one install folder to another. Either may be absolute, or relative to the prefix.
function(_evq_path_between result from to)
  cmake_path(ABSOLUTE_PATH from BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
  cmake_path(ABSOLUTE_PATH to BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
  cmake_path(RELATIVE_PATH to BASE_DIRECTORY "${from}")
  set(${result} "${to}" PARENT_SCOPE)
endfunction()

# ---- The library ----

install(TARGETS evq EXPORT evq INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/evq" TYPE INCLUDE)
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/evq")

# ---- The library as one file ----

get_target_property(sources evq SOURCES)
file(GLOB_RECURSE headers "${PROJECT_SOURCE_DIR}/include/evq/*" "${PROJECT_SOURCE_DIR}/src/*.h")
set(single_dir "${PROJECT_BINARY_DIR}/single-file")
add_custom_command(OUTPUT "${single_dir}/evq.c"
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DSOURCES=${sources}" -DVERSION=${PROJECT_VERSION}
    "-DOUTPUT=${single_dir}/evq.c" -P "${CMAKE_CURRENT_LIST_DIR}/SingleFile.cmake"
  DEPENDS ${sources} ${headers} "${CMAKE_CURRENT_LIST_DIR}/SingleFile.cmake" "${templates}/evq.c.in"
  COMMENT "Writing evq as one file"
  VERBATIM)
add_custom_target(evq_single_file ALL DEPENDS "${single_dir}/evq.c")
install(DIRECTORY "${single_dir}" DESTINATION "${CMAKE_INSTALL_DATADIR}/evq")

# ---- The Lua binding, as source ----

file(GLOB lua_sources RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/lua/*.c")
foreach(source IN LISTS lua_sources)
  set_property(TARGET evq.lua APPEND PROPERTY
    INTERFACE_SOURCES "$<INSTALL_INTERFACE:${CMAKE_INSTALL_DATADIR}/evq/${source}>")
endforeach()
install(TARGETS evq.lua EXPORT evq)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/lua" DESTINATION "${CMAKE_INSTALL_DATADIR}/evq" FILES_MATCHING PATTERN "*.[ch]")

# ---- The tools ----

install(FILES "${PROJECT_SOURCE_DIR}/codegen/launch.py" DESTINATION "${codegen_dir}")
install(DIRECTORY "${PROJECT_SOURCE_DIR}/codegen/evqc" DESTINATION "${codegen_dir}" PATTERN __pycache__ EXCLUDE)

_evq_path_between(bin_to_codegen "${CMAKE_INSTALL_BINDIR}" "${codegen_dir}")
configure_file("${templates}/evqc.in" "${staged}/evqc" @ONLY NEWLINE_STYLE LF)
install(PROGRAMS "${staged}/evqc" TYPE BIN)
if(WIN32)
  configure_file("${templates}/evqc.cmd.in" "${staged}/evqc.cmd" @ONLY NEWLINE_STYLE CRLF)
  install(PROGRAMS "${staged}/evqc.cmd" TYPE BIN)
endif()

if(TARGET evq-log)
  install(TARGETS evq-log)
endif()

foreach(folder debuggers/gdb editors/vim)
  install(DIRECTORY "${PROJECT_SOURCE_DIR}/${folder}" DESTINATION "${CMAKE_INSTALL_DATADIR}/evq" OPTIONAL
    PATTERN __pycache__ EXCLUDE)
endforeach()

# ---- find_package(evq) ----

_evq_path_between(cmake_to_codegen "${cmake_dir}" "${codegen_dir}")
configure_file("${templates}/evqConfig.cmake.in" "${staged}/evqConfig.cmake" @ONLY)
write_basic_package_version_file("${staged}/evqConfigVersion.cmake" COMPATIBILITY SameMajorVersion)
install(EXPORT evq NAMESPACE evq:: FILE evqTargets.cmake DESTINATION "${cmake_dir}")
install(FILES "${staged}/evqConfig.cmake" "${staged}/evqConfigVersion.cmake"
  "${CMAKE_CURRENT_LIST_DIR}/evqAddEvents.cmake" DESTINATION "${cmake_dir}")

# ---- pkg-config ----

_evq_path_between(pkgconfig_to_include "${pkgconfig_dir}" "${CMAKE_INSTALL_INCLUDEDIR}")
_evq_path_between(pkgconfig_to_bin "${pkgconfig_dir}" "${CMAKE_INSTALL_BINDIR}")
get_target_property(definitions evq INTERFACE_COMPILE_DEFINITIONS)
set(cflags "")
if(definitions)
  list(TRANSFORM definitions PREPEND " -D")
  list(JOIN definitions "" cflags)
endif()
configure_file("${templates}/evq.pc.in" "${staged}/evq.pc" @ONLY)
install(FILES "${staged}/evq.pc" DESTINATION "${pkgconfig_dir}")

if(EVQ_IS_TOP_LEVEL)
  include("${CMAKE_CURRENT_LIST_DIR}/Packages.cmake")
endif()
