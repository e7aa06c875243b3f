# Writes the library as one C file:
#
#   cmake -DROOT=<checkout> -DSOURCES=<file;...> -DVERSION=<x.y.z> -DOUTPUT=<evq.c> -P SingleFile.cmake
#
# The private headers come first, each after those that it includes, and then the sources. The public headers stay
# as they are, in a folder evq/ beside the output, so it compiles with no include path.
cmake_minimum_required(VERSION 3.20)

set(private_include "#include \"([^\"]+)\"[^\n]*\n")

# Writes the private headers that <file> needs, unless that has been done.
function(write_headers_of file)
  file(READ "${file}" text)
  string(REGEX MATCHALL "#include \"[^\"]+\"" lines "${text}")
  cmake_path(GET file PARENT_PATH folder)
  foreach(line IN LISTS lines)
    string(REGEX REPLACE ".*\"(.+)\"" "\\1" name "${line}")
    if(EXISTS "${folder}/${name}")
      file(REAL_PATH "${folder}/${name}" header)
    else()
      file(REAL_PATH "${ROOT}/src/${name}" header)
    endif()
    get_property(is_written GLOBAL PROPERTY "written ${header}" SET)
    if(NOT is_written)
      set_property(GLOBAL PROPERTY "written ${header}" TRUE)
      write_headers_of("${header}")
      write_text_of("${header}")
    endif()
  endforeach()
endfunction()

function(write_text_of file)
  file(READ "${file}" text)
  string(REGEX REPLACE "${private_include}" "" text "${text}")
  string(REGEX REPLACE "#include <(evq/[^>]+)>" "#include \"\\1\"" text "${text}")
  string(REGEX REPLACE "\n\n\n+" "\n\n" text "${text}")
  cmake_path(RELATIVE_PATH file BASE_DIRECTORY "${ROOT}")
  file(APPEND "${draft}" "\n/* ======== ${file} ======== */\n\n${text}")
endfunction()

file(REAL_PATH "${ROOT}" ROOT)
set(draft "${OUTPUT}.part")
file(READ "${ROOT}/LICENSE" LICENSE)
configure_file("${CMAKE_CURRENT_LIST_DIR}/package/evq.c.in" "${draft}" @ONLY)
foreach(source IN LISTS SOURCES)
  write_headers_of("${source}")
endforeach()
# The macros of <windows.h> take everyday names, such as `near`, so the sources that include it go last.
set(first "")
set(last "")
foreach(source IN LISTS SOURCES)
  file(REAL_PATH "${source}" source)
  file(STRINGS "${source}" windows REGEX "^#include <windows.h>")
  if(windows)
    list(APPEND last "${source}")
  else()
    list(APPEND first "${source}")
  endif()
endforeach()
foreach(source IN LISTS first last)
  write_text_of("${source}")
endforeach()

cmake_path(GET OUTPUT PARENT_PATH folder)
file(REMOVE_RECURSE "${folder}/evq")
file(COPY "${ROOT}/include/evq" DESTINATION "${folder}")
file(RENAME "${draft}" "${OUTPUT}")
