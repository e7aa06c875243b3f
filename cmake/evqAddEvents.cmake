# evq_add_events(<target> <schema> [IMPORTS <target>...] [TEMPLATE <file> OUTPUT <file>]...)
#
# Makes a static library from a schema. Link it and include <target>.h. IMPORTS names the targets of the schemas
# that it imports. Each TEMPLATE is rendered to its OUTPUT, which is relative to the current build folder. The
# target's EVQ_GENERATED_DIR property is where the C goes.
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
  get_target_property(import_options ${target} _EVQ_IMPORT_OPTIONS)
  set(evqc "${python}" "${codegen}/launch.py" generate "${schema}" ${arg_ARGUMENTS})
  list(GET arg_OUTPUTS 0 first)
  get_filename_component(first "${first}" NAME)
  get_filename_component(schema_name "${schema}" NAME)
  set(comment "Generating ${first} from ${schema_name}")

  # Where CMake cannot read a depfile, evqc runs in every build. It leaves an unchanged file alone.
  if(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles" AND CMAKE_VERSION VERSION_LESS 3.21)
    get_filename_component(step "${depfile}" NAME_WLE)
    add_custom_target(evqc_${step} COMMAND ${evqc} "${import_options}" BYPRODUCTS ${arg_OUTPUTS}
      COMMENT "${comment}" COMMAND_EXPAND_LISTS VERBATIM)
    add_dependencies(${target} evqc_${step})
    return()
  endif()

  # Ninja remembers that evqc ran and changed nothing; other tools go by the file's time.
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
  add_custom_command(
    OUTPUT ${arg_OUTPUTS}
    COMMAND ${evqc} "${import_options}" --depfile "${depfile}"
    ${tidy}
    DEPENDS "${schema}" "${codegen}/launch.py"
    DEPFILE "${depfile}"
    COMMENT "${comment}"
    COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

# Links the targets of imported schemas, and notes what evqc must be told of them and of their own imports: where
# each schema is, and what its header is called. An importer of <target> takes those options in turn.
function(_evq_add_imports target schema)
  get_filename_component(folder "${schema}" DIRECTORY)
  set(options "")
  foreach(import IN LISTS ARGN)
    if(TARGET ${import})
      get_property(inherited TARGET ${import} PROPERTY _EVQ_EXPORT_OPTIONS)
    else() # it may be defined later
      set(inherited "$<TARGET_GENEX_EVAL:${import},$<TARGET_PROPERTY:${import},_EVQ_EXPORT_OPTIONS>>")
    endif()
    list(APPEND options ${inherited})
  endforeach()
  list(REMOVE_DUPLICATES options)
  set_property(TARGET ${target} PROPERTY _EVQ_IMPORT_OPTIONS "${options}")
  set_property(TARGET ${target} PROPERTY _EVQ_EXPORT_OPTIONS
    "-I${folder}" "--import-name=${schema}=${target}" ${options})
  target_link_libraries(${target} PUBLIC ${ARGN} evq::evq)
endfunction()

function(_evq_add_library target schema)
  set(imports "")
  set(templates "")
  set(rest "${ARGN}")
  while(NOT rest STREQUAL "")
    list(POP_FRONT rest keyword)
    if(keyword STREQUAL "IMPORTS")
      while(NOT rest MATCHES "^(TEMPLATE;|IMPORTS;|$)")
        list(POP_FRONT rest import)
        if(import MATCHES "\\.def$" AND NOT TARGET "${import}")
          message(FATAL_ERROR "IMPORTS takes the target that evq_add_events made of ${import}, and not the file")
        endif()
        list(APPEND imports "${import}")
      endwhile()
      continue()
    endif()
    list(POP_FRONT rest template output_keyword output)
    if(NOT "${keyword} ${output_keyword}" STREQUAL "TEMPLATE OUTPUT" OR NOT output)
      message(FATAL_ERROR
        "Usage: evq_add_events(<target> <schema> [IMPORTS <target>...] [TEMPLATE <file> OUTPUT <file>]...)")
    endif()
    list(APPEND templates "${template}" "${output}")
  endwhile()

  get_filename_component(schema "${schema}" ABSOLUTE)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_generated")
  set(files "${folder}/${target}.h" "${folder}/${target}.c")
  add_library(${target} STATIC ${files})
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  target_compile_features(${target} PRIVATE c_std_11)
  if(MSVC)
    target_compile_options(${target} PRIVATE /utf-8) # for the schema's comments
  endif()
  set_property(TARGET ${target} PROPERTY EVQ_GENERATED_DIR "${folder}")
  # Engines link it into shared libraries and plug-ins.
  if(NOT DEFINED CMAKE_POSITION_INDEPENDENT_CODE AND NOT CMAKE_SYSTEM_NAME STREQUAL "Generic")
    set_property(TARGET ${target} PROPERTY POSITION_INDEPENDENT_CODE ON)
  endif()
  _evq_add_imports(${target} "${schema}" ${imports})

  _evq_generate(${target} "${schema}" "${folder}/${target}.d" OUTPUTS ${files} ARGUMENTS -o "${folder}" --name "${target}")
  while(NOT templates STREQUAL "")
    list(POP_FRONT templates template output)
    _evq_add_template(${target} "${schema}" "${template}" "${output}")
  endwhile()
endfunction()

function(_evq_add_template target schema template output)
  # Two templates come with evqc, but a project's own file named lua goes first.
  get_filename_component(path "${template}" ABSOLUTE)
  if(NOT template STREQUAL "markdown" AND (NOT template STREQUAL "lua" OR (EXISTS "${path}" AND NOT IS_DIRECTORY "${path}")))
    set(template "${path}")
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
