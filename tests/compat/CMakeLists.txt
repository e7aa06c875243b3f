# Programs written for 1.0, and files that 1.0 wrote. Neither is ever brought up to date.
evq_add_events(town_events events.def)
target_include_directories(town_events PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")

add_library(compat_game STATIC calls.c handlers.c loop.c stored.c)
target_link_libraries(compat_game PUBLIC town_events)
add_executable(compat_play play.c)
target_link_libraries(compat_play PRIVATE compat_game)

evq_add_test(compat_stored SOURCES test_stored.c LINK compat_game)
evq_add_test(compat_api SOURCES test_api.c LINK town_events)

evq_host_only()
include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
  evq_add_test(compat_cpp_api SOURCES test_cpp_api.cpp LINK town_events)
endif()
