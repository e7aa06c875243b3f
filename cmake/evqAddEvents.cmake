# evq_add_events(<target> <schema> [TEMPLATE <file> OUTPUT <file>]...)
#
# Makes a static library from a schema. Link it and include <target>.h. Each TEMPLATE is rendered to its OUTPUT,
# which is relative to the current build folder. The target's EVQ_GENERATED_DIR property is where the C goes.
#
# Python is looked for on the first call. Set EVQ_PYTHON or Python3_EXECUTABLE to choose it.

cmake_policy(PUSH)
cmake_policy(VERSION 3.20...3.25)

# The folder with launch.py and evqc/. An installed package sets the variable before including this file.
if(NOT EVQ_CODEGEN_DIR)
  get_filename_component(_evq_codegen "${CMAKE_CURRENT_LIST_DIR}/../codegen" ABSOLUTE)
  set_property(GLOBAL PROPERTY EVQ_CODEGEN_DIR "${_evq_codegen}")
  unset(_evq_codegen)
else()
  set_property(GLOBAL PROPERTY EVQ_CODEGEN_DIR "${EVQ_CODEGEN_DIR}")
endif()

# Every Python on the host, likeliest first. A cross toolchain's root is never searched.
function(_evq_list_pythons result)
  file(TO_CMAKE_PATH "$ENV{PATH}" folders)
  set(pythons ${Python3_EXECUTABLE} ${Python_EXECUTABLE})
  foreach(folder IN LISTS folders)
    foreach(name python3 python python3.exe python.exe py.exe)
      if(EXISTS "${folder}/${name}")
        list(APPEND pythons "${folder}/${name}")
      endif()
    endforeach()
  endforeach()
  set(${result} "${pythons}" PARENT_SCOPE)
endfunction()

# Sets <result> to the interpreter behind the first of <candidates> that can import <modules>, or to "".
function(_evq_first_python result modules candidates)
  set(${result} "" PARENT_SCOPE)
  foreach(python IN LISTS candidates)
    execute_process(
      COMMAND "${python}" -c "import sys, ${modules}; assert sys.version_info >= (3, 9); print(sys.executable)"
      RESULT_VARIABLE failed OUTPUT_VARIABLE interpreter OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    if(NOT failed)
      string(REPLACE "\\" "/" interpreter "${interpreter}")
      set(${result} "${interpreter}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

function(_evq_find_python result)
  set(chosen "${EVQ_PYTHON}")
  if(NOT chosen)
    set(chosen "$CACHE{Python3_EXECUTABLE}")
  endif()
  if(NOT EXISTS "${_EVQ_PYTHON_FOUND}" OR NOT "${chosen}" STREQUAL "${_EVQ_PYTHON_CHOSEN}")
    set(candidates "${chosen}")
    if(NOT chosen)
      _evq_list_pythons(candidates)
    endif()
    _evq_first_python(found jinja2 "${candidates}")
    if(NOT found)
      list(JOIN candidates ", " tried)
      message(FATAL_ERROR
        "evq_add_events needs Python 3.9 or later with Jinja2. Tried: [${tried}].\n"
        "Install it with `apt install python3-jinja2` or `python3 -m pip install jinja2`, "
        "or choose another Python with -DEVQ_PYTHON=<path>.")
    endif()
    message(STATUS "evqc runs on ${found}")
    set(_EVQ_PYTHON_FOUND "${found}" CACHE INTERNAL "The Python that runs evqc")
    set(_EVQ_PYTHON_CHOSEN "${chosen}" CACHE INTERNAL "The user's choice when it was found")
  endif()
  set(${result} "${_EVQ_PYTHON_FOUND}" PARENT_SCOPE)
endfunction()

# Runs `evqc generate <schema> <ARGUMENTS>` whenever anything that it read last time has changed.
function(_evq_generate target schema depfile)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "OUTPUTS;ARGUMENTS")
  _evq_find_python(python)
  get_property(codegen GLOBAL PROPERTY EVQ_CODEGEN_DIR)
  # evqc leaves an unchanged file alone. Ninja remembers that it ran; other tools go by the file's time.
  set(tidy "")
  if(NOT CMAKE_GENERATOR MATCHES "Ninja")
    set(tidy COMMAND "${CMAKE_COMMAND}" -E touch_nocreate ${arg_OUTPUTS})
  endif()
  # For Make, CMake adds each depfile to a list that it never trims, so a deleted include would make every later
  # build run evqc. Without the list, it starts again from the depfiles.
  if(CMAKE_GENERATOR MATCHES "Makefiles")
    list(APPEND tidy COMMAND "${CMAKE_COMMAND}" -E rm -f
      "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/compiler_depend.internal")
  endif()
  set(dependencies "")
  if(CMAKE_GENERATOR MATCHES "Ninja|Makefiles" OR CMAKE_VERSION VERSION_GREATER_EQUAL 3.21)
    set(dependencies DEPFILE "${depfile}")
  endif()
  list(GET arg_OUTPUTS 0 first)
  get_filename_component(first "${first}" NAME)
  get_filename_component(schema_name "${schema}" NAME)
  add_custom_command(
    OUTPUT ${arg_OUTPUTS}
    COMMAND "${python}" "${codegen}/launch.py" generate "${schema}" ${arg_ARGUMENTS} --depfile "${depfile}"
    ${tidy}
    DEPENDS "${schema}" "${codegen}/launch.py"
    ${dependencies}
    COMMENT "Generating ${first} from ${schema_name}"
    VERBATIM)
endfunction()

function(_evq_add_library target schema)
  get_filename_component(schema "${schema}" ABSOLUTE)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_generated")
  set(files "${folder}/${target}.h" "${folder}/${target}.c")
  _evq_generate(${target} "${schema}" "${folder}/${target}.d" OUTPUTS ${files} ARGUMENTS -o "${folder}" --name "${target}")

  add_library(${target} STATIC ${files})
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  target_link_libraries(${target} PUBLIC evq::evq)
  target_compile_features(${target} PRIVATE c_std_11)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON EVQ_GENERATED_DIR "${folder}")

  set(rest "${ARGN}")
  while(NOT rest STREQUAL "")
    list(POP_FRONT rest template_keyword template output_keyword output)
    if(NOT "${template_keyword} ${output_keyword}" STREQUAL "TEMPLATE OUTPUT" OR NOT output)
      message(FATAL_ERROR "Usage: evq_add_events(<target> <schema> [TEMPLATE <file> OUTPUT <file>]...)")
    endif()
    _evq_add_template(${target} "${schema}" "${template}" "${output}")
  endwhile()
endfunction()

function(_evq_add_template target schema template output)
  if(NOT template STREQUAL "markdown") # which comes with evqc
    get_filename_component(template "${template}" ABSOLUTE)
  endif()
  get_filename_component(output "${output}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  get_target_property(folder ${target} EVQ_GENERATED_DIR)
  string(MD5 key "${output}")
  get_filename_component(output_folder "${output}" DIRECTORY)
  get_filename_component(output_name "${output}" NAME)
  _evq_generate(${target} "${schema}" "${folder}/${key}.d"
    OUTPUTS "${output}" ARGUMENTS --template "${template}" -o "${output_folder}" --name "${output_name}")
  target_sources(${target} PRIVATE "${output}")
  set_source_files_properties("${output}" PROPERTIES HEADER_FILE_ONLY ON)
endfunction()

# A macro, because a C++ project must enable C outside any function.
macro(evq_add_events target schema)
  if(NOT CMAKE_C_COMPILER_LOADED)
    enable_language(C)
  endif()
  _evq_add_library("${target}" "${schema}" ${ARGN})
endmacro()

cmake_policy(POP)
