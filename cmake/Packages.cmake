# CPack: an archive everywhere, and a .deb where Debian's tools can work out its dependencies.
find_program(EVQ_DPKG_SHLIBDEPS dpkg-shlibdeps)
mark_as_advanced(EVQ_DPKG_SHLIBDEPS)
if(WIN32)
  set(CPACK_GENERATOR ZIP)
elseif(EVQ_DPKG_SHLIBDEPS AND CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_CROSSCOMPILING)
  set(CPACK_GENERATOR TGZ DEB)
else()
  set(CPACK_GENERATOR TGZ)
endif()

set(CPACK_PACKAGE_FILE_NAME "evq-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_VENDOR "The evq authors")
set(CPACK_PACKAGE_CONTACT "${CPACK_PACKAGE_VENDOR}" CACHE STRING "The maintainer named in packages")
set(CPACK_PACKAGE_DESCRIPTION "An event system for game engines: the C library, its headers,
the evqc schema compiler and the evq-log tool.")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6-dev | libc-dev, python3 (>= 3.9), python3-jinja2")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake (>= 3.20), pkg-config, python3-pylsp-jsonrpc")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)

set(CPACK_SOURCE_GENERATOR TGZ)
string(REGEX REPLACE "([][+.*?()^$|])" "\\\\\\1" root_pattern "${PROJECT_SOURCE_DIR}")
set(CPACK_SOURCE_IGNORE_FILES "^${root_pattern}/(build[^/]*|\\.git|\\.tools|\\.[a-z]*_cache)/" "/__pycache__/")

include(CPack)
