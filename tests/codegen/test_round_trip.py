"""Whatever evqc accepts compiles cleanly, and its events survive the queue and a packet."""

import json
import re
from pathlib import Path

from hypothesis import HealthCheck, Phase, assume, given, settings
from hypothesis import strategies as st

from random_schemas import EXAMPLES, schemas, seeded
from round_trip import Program
from toolchain import SCHEMAS


def check_round_trip(evqc, toolchain, path, seed):
    program = Program(json.loads(evqc("describe", path).out), seed)
    prefixes = [each["c_prefix"] for each in (program.model, *program.model["modules"])]
    for each in (path, *(f"{prefix}.def" for prefix in prefixes[1:])):
        assert evqc("generate", each) == (0, "", "")
    toolchain.check_cpp(f'#include "{program.prefix}_events.h"\n')
    sources = [f"{prefix}_events.c" for prefix in prefixes]
    assert toolchain.run_program(program.text(), *sources) == program.expected_output
    return program


def test_every_feature(evqc, toolchain):
    check_round_trip(evqc, toolchain, SCHEMAS / "everything.def", 1)


def test_a_real_catalogue(evqc, toolchain):
    assert len(check_round_trip(evqc, toolchain, SCHEMAS / "doom3.def", 1).events) == 473


def test_a_schema_too_large_for_one_switch_dispatches_every_type(evqc, schema, toolchain):
    events = "".join(f"abstract event E{i} : Root {{}}" for i in range(600))
    assert evqc("generate", schema("abstract event Root {}" + events)).status == 0
    toolchain.check_cpp('#include "game_events.h"\n')
    program = """
        #include <stdio.h>
        #include "game_events.h"
        static evq_flow count(const evq_event *event, const game_root_args *args, void *user) {
            (void)event, (void)args, ++*(int *)user;
            return EVQ_PASS;
        }
        int main(void) {
            int calls = 0;
            for (evq_event event = {.schema = &game_schema}; event.type < 2000; event.type++) {
                game_dispatch(&event, &(game_handlers){.on_root = count}, &calls);
            }
            printf("%d", calls);
        }
    """
    assert toolchain.run_program(program, "game_events.c") == "601"


@seeded
@settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
@given(schemas(), st.integers())
def test_random_schemas(evqc, schema, toolchain, texts, seed):
    """A failure is not shrunk, since each try would run the compiler."""
    Path("lib.def").write_text(f"namespace lib;\n{texts[0]}\n", encoding="utf-8")
    errors = re.findall(r": error: (.*)", evqc("check", schema(texts[1])).err)
    assert all("C name" in error for error in errors)
    assume(not errors)
    check_round_trip(evqc, toolchain, "events.def", seed)
