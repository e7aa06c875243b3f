# Each mistake must give exactly one compile error, with the words expected.

function(expect_error statement words)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/mistake.cpp")
  file(WRITE "${source}" "#include <evq/evq.hpp>\n#include \"cpp_events.h\"\n"
    "struct hero { void blink(const game_blink_args &); };\n"
    "void mistake(evq::bus &bus, evq::connection &c, hero *h) { ${statement}; }\n")
  execute_process(
    COMMAND "${CMAKE_COMMAND}" -E env LC_ALL=C
      "${COMPILER}" -std=c++17 -fsyntax-only -Werror "-I${EVQ_INCLUDE_DIR}" "-I${GENERATED_DIR}" "${source}"
    ERROR_VARIABLE output)
  string(REGEX MATCHALL "error: " errors "${output}")
  list(LENGTH errors count)
  if(NOT count EQUAL 1 OR NOT output MATCHES "error: [^\n]*${words}")
    message(SEND_ERROR "`${statement}` should give one error about `${words}`, but gave:\n${output}")
  endif()
endfunction()

expect_error("bus.post(1, game_loot{})" "not an event's argument struct")
expect_error("bus.send(1, game_input_args{})" "abstract event cannot be posted")
expect_error("c = bus.on<int>(1, [] {})" "not an event's argument struct")
expect_error("c = bus.on(1, [](const auto &) {})" "does not say which event")
expect_error("c = bus.on(1, [](game_damage_args &) {})" "a handler must take")
expect_error("c = bus.on<game_damage_args>(1, &hero::blink, h)" "a handler must take")
expect_error("c = bus.on_any(1, [](const game_blink_args &) {})" "a handler must take")
expect_error("c = bus.on<game_blink_args>(1, [] { return true; })" "must return void or evq_flow")
expect_error("bus.on(1, &hero::blink, h)" "nodiscard")
expect_error("c = evq::bus::borrow(bus).on(1, &hero::blink, h)" "temporary evq::bus")
expect_error("evq_destroy(bus)" "deleted")
expect_error("bus.post(1, game_make_modify_damage(1))" "call ask")
expect_error("auto blink = game_make_blink(); bus.ask(1, blink)" "ask takes a query")
expect_error("const auto fixed = game_make_modify_damage(1); bus.ask(1, fixed)" "must not be const")
expect_error("game_rule_args rule = {}; bus.ask(1, rule)" "abstract query")
