"""What declarations mean, seen through `evqc describe`."""

import pytest

from evqc.names import snake_case


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("HTTPRequest2D", "http_request2d"),
        ("EnableWalkIK", "enable_walk_ik"),
        ("setFingerAngle", "set_finger_angle"),
        ("Vec3Length", "vec3_length"),
        ("EV_PLAYER_DIED", "ev_player_died"),
        ("_Odd__Name_", "odd_name"),
    ],
)
def test_snake_case(name, expected):
    assert snake_case(name) == expected


@pytest.mark.parametrize(
    ("declaration", "expected"),
    [
        ("u32 a = 0x2Au", 42),
        ("u32 a = 052", 42),
        ("u32 a = 0b101010", 42),
        ("u32 a = +1'000'000UL", 1_000_000),
        ("u8 a = '\\n'", 10),
        ("i64 a = -9223372036854775808", -(2**63)),
        ("u64 a = 18446744073709551615ull", 2**64 - 1),
        ("f32 a = 2", 2.0),
        ("f32 a = 0.1f", 0.1),
        ("f32 a = 16777217", 16777216.0),
        ("f32 a = 3.40282347e38", 3.4028235e38),
        ("f64 a = -.5e1", -5.0),
        ("f64 a = 0x1.8p1", 3.0),
        ("f64 a = 09.5", 9.5),
        ("bool a = 1", True),
        ('string a = "a\\tb" "\\x41\\101\\u00e9\\"//"', 'a\tbAA\u00e9"//'),
        ("string a = NULL", ""),
        ("ptr a = NULL", None),
        ('variant a[] = {nothing, true, 1, 1.0, "1"}', [None, True, 1, 1.0, "1"]),
        ("Kind a = high", "high"),
        ("Kind a[2] = {high}", ["high", "low"]),
        ("u8 a[3] = {1}", [1, 0, 0]),
        ("Loot a[] = {}", []),
        ("Loot a = {7}", {"item": 7, "count": 1, "tags": []}),
        ('Loot a = {.count = 2, {"x"}}', {"item": 0, "count": 2, "tags": ["x"]}),
        ("Loot a[1] = {}", [{"item": 0, "count": 1, "tags": []}]),
    ],
)
def test_default(describe, declaration, expected):
    types = "enum Kind { low = 1, high } struct Loot { u32 item; u16 count = 1; string tags[]; }"
    field = describe(f"{types} @local event A {{ {declaration}; }}")["events"][0]["fields"][0]
    assert repr(field["default"]) == repr(expected)
    again = describe(f"{types} @local event A {{ {declaration.split(' = ')[0]} = {field['default_text']}; }}")
    assert again["events"][0]["fields"][0] == field


def test_enum_values_count_on_from_the_last(describe):
    enum = describe("alias Small = i8; enum E : Small { a, b = -2, c, d = 'x', e }")["enums"][0]
    assert enum["storage"] == "i8"
    assert [member["value"] for member in enum["members"]] == [0, -2, -1, 120, 121]


def test_a_derived_event_inherits_all_but_abstractness_and_former_names(describe):
    child, other, _ = describe("""
        event Child : Base { u8 base; }
        @priority(0) @phase(a) event Other : Base {}
        @priority(-3) @phase(b) @local @was(Old) abstract event Base { u8 first; }
        phase a, b;
    """)["events"]
    keys = ("priority", "phase", "is_local", "is_abstract", "former_names")
    assert [child[key] for key in keys] == [-3, "b", True, False, []]
    assert [other[key] for key in keys] == [0, "a", True, False, []]
    assert [(f["c_name"], f["declared_in"]) for f in child["fields"]] == [
        ("base.first", "Base"),
        ("base_", "Child"),
    ]


def test_events_and_types_have_separate_scopes_and_keywords_are_names(describe):
    model = describe("struct event { u8 struct; } event event { event event; event phase; string string; }")
    assert [field["type"] for field in model["events"][0]["fields"]] == ["event", "event", "string"]


def test_only_claimed_words_get_an_underscore(describe):
    claimed = ["class", "errno", "near", "linux", "NULL", "uint8_t", "game_a_args", "evq_variant", "Color"]
    free = ["type", "time", "min", "max", "HP", "camelCase", "base", "game_over"]
    arguments = "".join(f"u8 {name};" for name in claimed + free)
    model = describe(f'extern struct Color from "a.h" {{ f32 near; }} event A {{ {arguments} }}')
    assert [field["name"] for field in model["events"][0]["fields"]] == claimed + free
    assert [field["c_name"] for field in model["events"][0]["fields"]] == [n + "_" for n in claimed] + free
    assert model["structs"][0]["fields"][0]["c_name"] == "near"


def test_doc_comments_find_their_declarations(describe):
    model = describe("""
        /// First
        phase a, /** Second */ @was(old) b;
        enum E { x, ///< Trailing
                 /// Leading
                 y }
        /// One
        ///
        ///   two
        @local
        /// three
        event A { /// On the brace
            u8 p; /// After
            // Plain
            u8 q; /** Inline */ u8 r;
        } /// four
        event B {}
    """)
    assert [phase["doc"] for phase in model["phases"]] == ["First", "Second"]
    assert [member["doc"] for member in model["enums"][0]["members"]] == ["Trailing", "Leading"]
    assert [event["doc"] for event in model["events"]] == ["One\n\n  two\nthree\nfour", ""]
    assert [field["doc"] for field in model["events"][0]["fields"]] == ["On the brace\nAfter", "", "Inline"]


def test_new_keywords_are_names_too(describe):
    model = describe("""
        struct query { u8 import; } enum import { const, query } alias flags = u8;
        event query { query query; import import = const; flags const; } event Ask {} event AskQuery {}
    """)
    assert [field["type"] for field in model["events"][0]["fields"]] == ["query", "import", "u8"]
    assert not model["events"][0]["is_query"]


def test_a_constant_serves_wherever_a_literal_does(describe):
    model = describe("""
        @priority(URGENT) event A { u8 a[SLOTS] = {LAST}; f64 b = SLOTS; string c = NAME; variant d = ON;
                                    Kind e = USUAL; Kind f = high; }
        enum Kind { low = game.SLOTS, high }
        const u32 SLOTS = LAST; const u8 LAST = 2; const i32 URGENT = -7; const u8 high = 0;
        /// Its name
        const string NAME = "a" "b"; const bool ON = true; const Kind USUAL = low;
    """)
    event = model["events"][0]
    assert event["priority"] == -7
    assert repr([field["default"] for field in event["fields"]]) == repr(
        [[2, 0], 2.0, "ab", True, "low", "high"]
    )
    assert [member["value"] for member in model["enums"][0]["members"]] == [2, 3]
    name = model["constants"][4]
    assert [name[key] for key in ("c_name", "type", "value", "doc")] == [
        "GAME_NAME",
        "string",
        "ab",
        "Its name",
    ]


def test_flags_count_in_bits_and_combine(describe):
    model = describe("""
        @flags enum Harm { none = 0, fire, ice, both = fire | ice, poison, holy = BIT, dark }
        const u8 BIT = 0x40; const Harm EVIL = poison | dark;
        event A { Harm a = fire | EVIL | fire; Harm b = 0; Harm c[2] = {both}; }
    """)
    enum, fields = model["enums"][0], model["events"][0]["fields"]
    assert (enum["is_flags"], enum["storage"]) == (True, "u32")
    assert [member["value"] for member in enum["members"]] == [0, 1, 2, 3, 4, 64, 128]
    assert [field["default"] for field in fields] == [["fire", "poison", "dark"], [], [["both"], []]]
    assert [field["default_text"] for field in fields] == ["fire | poison | dark", "0", "{both, 0}"]


def test_a_users_attribute_reaches_the_description_of_anything(describe):
    model = describe("""
        @my.mark(1) phase play;
        @my.mark(2) const u8 MOST = 9;
        @my.mark(3) alias Id = u8;
        @my.mark(4, USUAL) enum Kind { @my.mark(5) a } const Kind USUAL = a;
        @my.mark(6) struct S { @my.mark(7) u8 x; }
        @net.reliable @editor.ui.range(-1, 0.5, MOST, "text", true, slider) query A { @my.mark(8) u8 x, y; }
        @my.mark(0) namespace game;
    """)
    enum, struct, event = model["enums"][0], model["structs"][0], model["events"][0]
    marked = [model, model["phases"][0], model["constants"][0], model["aliases"][0], enum, enum["members"][0]]
    marked += [struct, struct["fields"][0], event["fields"][1]]
    assert [item["attributes"]["my.mark"][0] for item in marked] == list(range(9))
    assert enum["attributes"] == {"my.mark": [4, "a"]}
    assert event["attributes"] == {
        "net.reliable": [],
        "editor.ui.range": [-1, 0.5, 9, "text", True, "slider"],
    }


def test_only_a_marked_alias_and_its_aliases_are_targets(describe):
    model = describe("""@target alias Entity = u32; alias Player = Entity; alias Count = u32;
        event A { Entity a; Player b[]; Count c; u32 d; }""")
    assert [field["is_target"] for field in model["events"][0]["fields"]] == [True, True, False, False]


def test_a_chosen_c_name_changes_nothing_else(describe):
    plain = describe("event A { u8 slots; u8 class; }")
    chosen = describe('event A { @c_name(count) u8 slots; @c_name("kind") u8 class; }')
    fields = chosen["events"][0]["fields"]
    assert [(field["name"], field["c_name"]) for field in fields] == [("slots", "count"), ("class", "kind")]
    assert chosen["fingerprint"] == plain["fingerprint"]
