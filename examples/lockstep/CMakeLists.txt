find_path(ENET_INCLUDE_DIR enet/enet.h)
find_library(ENET_LIBRARY enet)
if(NOT ENET_INCLUDE_DIR OR NOT ENET_LIBRARY)
  message(STATUS "evq-lockstep is left out: it needs ENet (libenet-dev).")
  return()
endif()

add_library(lockstep_net STATIC net.c)
target_include_directories(lockstep_net SYSTEM PUBLIC "${ENET_INCLUDE_DIR}")
target_link_libraries(lockstep_net PUBLIC "${ENET_LIBRARY}" "$<$<BOOL:${WIN32}>:ws2_32;winmm>")

evq_add_events(siege_events events.def)

add_executable(evq-lockstep main.c siege.c)
target_link_libraries(evq-lockstep PRIVATE siege_events lockstep_net)
set_target_properties(evq-lockstep PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

if(EVQ_BUILD_TESTS)
  add_subdirectory(tests)
endif()
