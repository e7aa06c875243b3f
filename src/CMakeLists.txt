add_library(evq)
add_library(evq::evq ALIAS evq)
target_include_directories(evq
  PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
  PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_features(evq PUBLIC c_std_11)
target_compile_definitions(evq PRIVATE EVQ_BUILDING)

foreach(part base core packet object json save trace log)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${part}/CMakeLists.txt")
    add_subdirectory(${part})
  endif()
endforeach()
