evq_host_only()

include(CheckLanguage)
check_language(CXX)
if(NOT CMAKE_CXX_COMPILER)
  message(STATUS "The C++ tests are left out: there is no C++ compiler")
  return()
endif()
enable_language(CXX)

evq_add_events(cpp_events events.def)
evq_add_events(cpp_other_events other.def)
evq_add_test(cpp SOURCES test_cpp.cpp LINK cpp_events cpp_other_events)
evq_add_events(cpp_dlc_events dlc.def IMPORTS cpp_events)
evq_add_test(cpp_verbs SOURCES test_verbs.cpp LINK cpp_dlc_events)
if(MSVC)
  return()
endif()
# Unoptimised, so that it builds quickly and a sanitizer sees every access.
foreach(test test_cpp test_cpp_verbs)
  target_compile_options(${test} PRIVATE -fno-exceptions -fno-rtti -O0)
endforeach()

add_test(NAME cpp_mistakes COMMAND "${CMAKE_COMMAND}"
  "-DCOMPILER=${CMAKE_CXX_COMPILER}"
  "-DEVQ_INCLUDE_DIR=${PROJECT_SOURCE_DIR}/include"
  "-DGENERATED_DIR=$<TARGET_PROPERTY:cpp_events,EVQ_GENERATED_DIR>"
  -P "${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cmake")
