# evq::lua is source, compiled as part of the target that links it, and so against that target's Lua.
file(GLOB sources CONFIGURE_DEPENDS *.c)

add_library(evq_lua INTERFACE)
add_library(evq::lua ALIAS evq_lua)
set_target_properties(evq_lua PROPERTIES EXPORT_NAME lua)
target_link_libraries(evq_lua INTERFACE evq)
foreach(source IN LISTS sources)
  target_sources(evq_lua INTERFACE "$<BUILD_INTERFACE:${source}>")
endforeach()
