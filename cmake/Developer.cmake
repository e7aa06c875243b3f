# Settings for working on evq itself. A project that includes evq gets none of them.
if(NOT EVQ_IS_TOP_LEVEL)
  return()
endif()

option(EVQ_BUILD_TESTS "Build evq's tests" ON)
option(EVQ_BUILD_EXAMPLES "Build the demo, and the examples whose libraries are installed" ${EVQ_BUILD_TESTS})
option(EVQ_CHECKS "Assert evq's internal invariants, which is slow" OFF)
option(EVQ_WERROR "Treat warnings as errors" OFF)
set(EVQ_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(MSVC)
  add_compile_options(/W3 $<$<BOOL:${EVQ_WERROR}>:/WX>)
else()
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wundef
    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes> $<$<BOOL:${EVQ_WERROR}>:-Werror>)
  # GCC would remark on each struct aligned to 64 that it has passed them differently since its release 4.6.
  add_compile_options($<$<C_COMPILER_ID:GNU>:-Wno-psabi>)
endif()

if(EVQ_CHECKS)
  add_compile_definitions(EVQ_CHECKS)
endif()

if(EVQ_SANITIZE)
  add_compile_options(-fsanitize=${EVQ_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${EVQ_SANITIZE})
endif()
