find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
  message(WARNING "The tests are left out: they need cmocka (libcmocka-dev). scripts/test installs it.")
  return()
endif()

# evq_add_test(NAME SOURCES file... [LINK target...]): one cmocka program, run in its build folder.
# EVQ_TEST_DIR is its source folder, for fixtures.
function(evq_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_executable(test_${name} ${arg_SOURCES})
  target_include_directories(test_${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_include_directories(test_${name} SYSTEM PRIVATE "${CMOCKA_INCLUDE_DIR}")
  target_compile_definitions(test_${name} PRIVATE "EVQ_TEST_DIR=\"${CMAKE_CURRENT_SOURCE_DIR}\"")
  target_link_libraries(test_${name} PRIVATE ${arg_LINK} evq evq_internal "${CMOCKA_LIBRARY}")
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES LABELS c)
endfunction()

# evq_host_only(): ends a part that cannot be cross-compiled. It goes first in that part's CMakeLists.txt.
macro(evq_host_only)
  if(CMAKE_CROSSCOMPILING)
    return()
  endif()
endmacro()

# Every folder with a CMakeLists.txt is a part, but for the contract, which is a user's project.
file(GLOB lists CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */CMakeLists.txt)
list(REMOVE_ITEM lists contract/CMakeLists.txt)
foreach(list ${lists})
  cmake_path(GET list PARENT_PATH part)
  add_subdirectory(${part})
endforeach()
