# evq::lua is source, compiled as part of the target that links it, and so against that target's Lua.
file(GLOB sources CONFIGURE_DEPENDS *.c)

# A parent project may well have a binding of its own, named evq_lua.
add_library(evq.lua INTERFACE)
add_library(evq::lua ALIAS evq.lua)
set_target_properties(evq.lua PROPERTIES EXPORT_NAME lua)
target_link_libraries(evq.lua INTERFACE evq)
foreach(source IN LISTS sources)
  target_sources(evq.lua INTERFACE "$<BUILD_INTERFACE:${source}>")
endforeach()
