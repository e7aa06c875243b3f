string(COMPARE EQUAL "${CMAKE_SYSTEM_NAME}" Generic is_bare_metal)
option(EVQ_NO_THREADS "Leave out <evq/worker.h>, the only part that needs atomics" ${is_bare_metal})
option(EVQ_NO_FILES "Leave out the functions that open files by path" ${is_bare_metal})

add_library(evq)
add_library(evq::evq ALIAS evq)
target_include_directories(evq
  PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
  PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
# A C++-only project has no C compiler to ask for C11.
target_compile_features(evq PRIVATE c_std_11 INTERFACE "$<$<BOOL:$<C_COMPILER_ID>>:c_std_11>")
target_compile_definitions(evq PRIVATE EVQ_BUILDING)

# A minor release may add fields to public structs, so it gets a shared library of its own.
set_target_properties(evq PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  C_VISIBILITY_PRESET hidden
  WINDOWS_EXPORT_ALL_SYMBOLS OFF)

# A host's unity build would join the parts, and a program would then link those that it never calls.
set_target_properties(evq PROPERTIES UNITY_BUILD OFF)

# Engines link the static library into their own shared ones.
if(NOT DEFINED CMAKE_POSITION_INDEPENDENT_CODE AND NOT is_bare_metal)
  set_target_properties(evq PROPERTIES POSITION_INDEPENDENT_CODE ON)
endif()

foreach(setting EVQ_NO_THREADS EVQ_NO_FILES)
  if(${setting})
    target_compile_definitions(evq PUBLIC ${setting})
  endif()
endforeach()

# A section for each function lets the linker drop those that a program never calls.
if(MSVC)
  target_compile_options(evq PRIVATE /Gy)
  target_compile_definitions(evq PRIVATE _CRT_SECURE_NO_WARNINGS)
elseif(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
  target_compile_options(evq PRIVATE -ffunction-sections -fdata-sections)
endif()

# Visual Studio 2022 17.5 brought C11 atomics, which workers need, behind a flag.
if(CMAKE_C_COMPILER_ID STREQUAL "MSVC" AND MSVC_VERSION GREATER_EQUAL 1935 AND NOT EVQ_NO_THREADS)
  target_compile_options(evq PRIVATE /experimental:c11atomics)
endif()
if(MSVC)
  target_compile_options(evq PRIVATE /utf-8)
endif()

if(MINGW)
  # The printf in msvcrt.dll rounds differently, and does not end a string that it cuts short.
  target_compile_definitions(evq PRIVATE __USE_MINGW_ANSI_STDIO=1)
  # MinGW's own isfinite and signbit set this warning off.
  target_compile_options(evq PRIVATE -Wno-float-conversion)
endif()

# Debian's newlib defines PRId64 only once <stdio.h> has been read.
if(is_bare_metal AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  target_compile_options(evq PRIVATE "SHELL:-include stdio.h")
endif()

foreach(part base core packet object builder binding json save trace log)
  add_subdirectory(${part})
endforeach()

# evq's own tools and tests link evq_internal to call functions that the shared library hides.
get_target_property(type evq TYPE)
if(type STREQUAL "SHARED_LIBRARY")
  target_compile_definitions(evq PUBLIC EVQ_SHARED)
  if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    target_compile_options(evq PRIVATE -fno-semantic-interposition)
  endif()
  add_library(evq_internal STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:evq>)
  set_target_properties(evq_internal PROPERTIES LINKER_LANGUAGE C)
  target_include_directories(evq_internal PUBLIC "${PROJECT_SOURCE_DIR}/include")
  add_dependencies(evq_internal evq)
  # A test links the DLL too, whose import library defines the public functions again.
  target_link_options(evq_internal INTERFACE $<$<BOOL:${MINGW}>:LINKER:--allow-multiple-definition>)
else()
  add_library(evq_internal ALIAS evq)
endif()
