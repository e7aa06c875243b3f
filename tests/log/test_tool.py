"""Tests evq-log as a user runs it: test_tool.py EVQ_LOG LOG_SCENES DUNGEON [--update]

--update rewrites the output that the docs show, and the golden logs' dumps.
"""

import json
import os
import re
import resource
import shutil
import struct
import subprocess
import sys
import tempfile
import time
import unittest
import zlib
from pathlib import Path

HERE = Path(__file__).resolve().parent
DOCS = HERE.parent.parent / "docs"
GOLDEN = HERE / "golden" / "tour-v1.evqlog"
ANNEX, LATE_ANNEX = (HERE / "golden" / f"annex-{versions}.evqlog" for versions in ["v2", "v1-then-v2"])
PROGRAMS = dict(zip(["evq-log", "scenes", "dungeon"], map(os.path.abspath, sys.argv[1:4])))
UPDATE = "--update" in sys.argv


def run(program, *words, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
    return subprocess.run([PROGRAMS[program], *map(str, words)], encoding="utf-8", **streams)


def output(*words):
    result = run("evq-log", *words)
    assert (result.returncode, result.stderr) == (0, ""), result
    return result.stdout


def dump(*words):
    return [json.loads(line) for line in output("dump", *words).splitlines()]


def run_in_little_memory(*words):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (8 << 20, 8 << 20))

    if run("evq-log", "--version", preexec_fn=limit).returncode or sys.platform != "linux":
        raise unittest.SkipTest("memory cannot be limited under a sanitizer, or outside Linux")
    return run("evq-log", *words, preexec_fn=limit)


def checksum(previous, kind, payload):
    """As docs/log-format.md has it."""

    def mix(state, word):
        state = (state ^ word) * 0x9E3779B97F4A7C15 % 2**64
        return (state << 29 | state >> 35) % 2**64

    lanes, whole = [1, 2, 3, 4], len(payload) // 32 * 32
    for words in struct.iter_unpack("<4Q", payload[:whole]):
        lanes = list(map(mix, lanes, words))
    for word in [kind << 32 | len(payload), *lanes, *payload[whole:]]:
        previous = mix(previous, word)
    return previous


def blocks_of(log):
    position = 12
    while position < len(log):
        size, kind = struct.unpack_from("<II", log, position)
        position += 16 + size
        yield kind, log[position - size : position]


def write_log(path, blocks):
    log, total = b"\x89EVQLOG\n\1\0\0\0", 0
    for kind, payload in blocks:
        total = checksum(total, kind, payload)
        log += struct.pack("<IIQ", len(payload), kind, total) + payload
    Path(path).write_bytes(log)
    return log


def version_notice(version):
    header = b"\x89EVQSAV\n" + struct.pack("<IQ", version, 0)
    return 3, header + struct.pack("<I", zlib.crc32(header))


class Tool(unittest.TestCase):
    def test_the_golden_log_reads_as_it_always_has(self):
        expected = HERE / "tour-v1.jsonl"
        if UPDATE:
            expected.write_text(output("dump", GOLDEN), "utf-8")
        self.assertEqual(output("dump", GOLDEN), expected.read_text("utf-8"))
        run("scenes", "tour", "tour")
        self.assertEqual(output("diff", GOLDEN, "tour"), "")

    def test_the_golden_logs_of_version_2_read_as_they_always_have(self):
        expected = HERE / "annex-v2.jsonl"
        if UPDATE:
            expected.write_text(output("dump", ANNEX), "utf-8")
        self.assertEqual(output("dump", ANNEX), expected.read_text("utf-8"))
        for scene, golden in [("annex", ANNEX), ("late-annex", LATE_ANNEX), ("moved-annex", ANNEX)]:
            run("scenes", scene, "annex")
            self.assertEqual(output("diff", golden, "annex"), "")
            self.assertEqual(output("dump", golden), output("dump", "annex"))

    def test_the_version_rises_where_a_log_first_needs_it(self):
        run("scenes", "tour", "tour")
        tour = Path("tour").read_bytes()
        self.assertEqual(tour[:12], GOLDEN.read_bytes()[:12])
        self.assertEqual([kind for kind, _ in blocks_of(tour)], [3, 1, 3, 1, 4])
        run("scenes", "late-annex", "annex")
        blocks = list(blocks_of(Path("annex").read_bytes()))
        self.assertEqual([kind for kind, _ in blocks[:4]], [3, 1, 3, 5])
        self.assertEqual((blocks[2], blocks.count(blocks[2])), (version_notice(2), 1))
        write_log("later", [*blocks[:2], version_notice(3)])
        result = run("evq-log", "dump", "later")
        self.assertEqual((result.returncode, result.stdout.count("\n")), (2, 1))
        self.assertIn("goes on in format 3", result.stderr)

    def test_every_command_follows_modules_and_answers(self):
        def events(*words):
            return [line["event"] for line in dump(ANNEX, *words)]

        self.assertEqual(events("--type", "Hit"), ["annex.Burn"] * 2)
        self.assertEqual(events("--type", "every.Empty", "--type", "extra.Resist"), ["Empty", "extra.Resist"])
        self.assertIn(
            "did you mean `extra.Tick`", run("evq-log", "dump", ANNEX, "--type", "extra.Tock").stderr
        )
        self.assertIn("did you mean `annex.Burn`", run("evq-log", "dump", ANNEX, "--type", "Burn").stderr)
        [query] = dump(ANNEX, "--type", "annex.Resist")
        self.assertEqual(query["args"], {"amount": 8, "reason": ""})
        self.assertEqual(query["meta"]["answer"], {"amount": 4, "reason": "shield"})
        self.assertRegex(
            output("why", ANNEX, query["meta"]["number"]),
            r'(?s)answered {"amount":4.0,"reason":"shield"}\ncaused by'
            r' event \d+, annex.Burn.*"harm":\["fire","acid"\]',
        )
        stats = output("stats", ANNEX)
        self.assertIn("modules:      annex, extra\n", stats)
        self.assertIn("time:         0 to 200\n", stats)
        self.assertEqual(stats.count("\nannex.Tick "), 1)
        self.assertEqual(output("graph", ANNEX).count('label="annex.Tick'), 1)
        trace = output("trace", ANNEX)
        self.assertIn(("annex.Burn", "Chest"), self.check_trace(trace))
        self.assertIn('"answer":{"amount":4.0,"reason":"shield"}', trace)
        self.assertEqual(
            re.findall(r'"name":"((?:add|remove) \w+)', trace),
            ["add annex", "remove annex", "add extra", "add annex"],
        )

    def test_dump_finds_a_base_in_a_module_that_is_never_saved(self):
        run("scenes", "heir", "heir")
        self.assertEqual([line["target"] for line in dump("heir", "--type", "engine.Input")], [1, 2])

    def test_blocks_are_as_documented(self):
        self.assertEqual(write_log("copy", blocks_of(GOLDEN.read_bytes())), GOLDEN.read_bytes())

    def test_records_that_make_no_sense_are_refused(self):
        save = next(blocks_of(GOLDEN.read_bytes()))
        dispatch = b"\x0d\1\1\1"
        later = version_notice(2)
        module = next(block for block in blocks_of(ANNEX.read_bytes()) if block[0] == 5)
        removal = (6, module[1][:14])
        for blocks, complaint in [
            ([(1, b"\x0f")], "lacks a save"),
            ([save, (1, b"\x08")], "ends no delivery"),
            ([save, (1, b"\x0f\1\1")], "reposts outside"),
            ([save, (1, b"\x07\1\1")], "outside a dispatch"),
            ([save, (1, b"\x09\x7f")], "not pending"),
            ([save, (1, b"\x01\x7f\1\1")], "type that its schema lacks"),
            ([save, (1, b"\x01\1\1\0\0")], "runs past its block"),
            ([save, (1, b"\x10\1\3\1name")], "bad file name"),
            ([save, (1, b"\x21\3\1\1\1")], "one handle"),
            ([save, (1, dispatch * 2)], "overlap"),
            ([save, (1, dispatch), save], "load in the middle"),
            ([save, (1, dispatch), (4, b"")], "ends in the middle"),
            ([(3, save[1] + b"x")], "other bytes follow"),
            ([(2, save[1]), (1, dispatch)], "lacks the end of a save"),
            ([save, next(blocks_of(ANNEX.read_bytes()))], "different schemas"),
            ([save, module], "damaged"),
            ([save, later, later], "damaged"),
            ([save, later, (1, dispatch), module], "module in the middle"),
            ([save, later, (5, module[1][:10])], "impossible module"),
            ([save, later, (5, b"\xff" * 4 + module[1][4:])], "impossible module"),
            ([save, later, (5, module[1][:4] + b"\x09" + module[1][5:])], "impossible module"),
            ([save, later, module, removal, (1, b"\x81\x1b\1\1")], "type that its schema lacks"),
            ([save, later, (1, dispatch + b"\x07\1\3\x48")], "answers an event from the queue"),
        ]:
            write_log("odd", blocks)
            result = run("evq-log", "stats", "odd")
            self.assertEqual(result.returncode, 2)
            self.assertIn(complaint, result.stderr)

    def test_dump_filters(self):
        def numbers(*words):
            return [line["meta"]["number"] for line in dump(GOLDEN, *words)]

        self.assertEqual(numbers("--type", "Hit"), [7, 1, 12, 13])
        self.assertEqual(numbers("--type=Input", "--type", "Script"), [5, 4, 17])
        self.assertEqual(numbers("--target", "2"), [9, 11])
        self.assertEqual(numbers("--target", "all", "--from", "104", "--to", "124"), [3, 3])

    def test_dump_needs_no_memory_for_lines_that_need_not_wait(self):
        run("scenes", "crowd", "crowd")
        for words, count in [(["--type", "Jump"], 2), (["--target", 1], 2), (["--type", "Empty"], 100_000)]:
            result = run_in_little_memory("dump", "crowd", *words)
            self.assertEqual((result.returncode, result.stdout.count("\n")), (0, count), words)
            self.assertNotIn("running", result.stdout)

    def test_dump_needs_no_memory_for_lines_that_wait(self):
        run("scenes", "crowd", "crowd")
        lines = [json.loads(line) for line in run_in_little_memory("dump", "crowd").stdout.splitlines()]
        self.assertEqual([line["meta"]["number"] for line in lines], [*range(1, 100_003)])
        self.assertEqual([line["meta"]["fate"] for line in lines[:3]], ["consumed", "failed", "unheard"])

    def test_no_answer_is_given_when_memory_runs_out(self):
        run("scenes", "backlog", "backlog")
        for command, *words in [
            ["why", 1],
            ["why", 100_000],
            ["dump"],
            ["stats"],
            ["graph"],
            ["diff", "backlog"],
        ]:
            result = run_in_little_memory(command, "backlog", *words)
            self.assertEqual((result.returncode, result.stdout), (2, ""), command)
            self.assertRegex(result.stderr, r"\A(evq-log: backlog: no memory .*\n)+\Z")

    def test_no_control_character_is_printed(self):
        log = "log\x1b\x9b"
        run("scenes", "extremes", log)
        for words, shown in [
            (["dump", log], r"\u001b[2J\u0007\u007f\u009b\udcff"),
            (["why", log, 2], r"posted at \x1b[2J\x07\x7f\xc2\x9b\xff:1"),
            (["stats", log], r"schema:       café\xc2\x9b\x9b"),
            (["graph", log], r"café\\xc2\\x9b\\x9b"),
            (["trace", log], r"café\u009b\\x9b"),
            (["diff", log, GOLDEN], r"A is log\x1b\xc2\x9b"),
            (["dump", log, "--type", "\a"], r"schema `café\xc2\x9b\x9b` has no event `\x07`"),
            (["\x1b"], r"no command `\x1b`"),
        ]:
            text = run("evq-log", *words, stderr=subprocess.STDOUT).stdout
            self.assertIn(shown, text)
            self.assertNotRegex(text, r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")

    def test_dump_reads_saves(self):
        run("scenes", "save", "save")
        [line] = dump("save")
        self.assertEqual((line["event"], line["time"], line["meta"]["fate"]), ("Critical", 110, "pending"))
        self.assertEqual(line["args"]["weapon"], "axe")
        self.assertEqual(output("diff", "save", "save"), "")
        Path("save").write_bytes(Path("save").read_bytes()[:-1])
        self.assertEqual(run("evq-log", "dump", "save").returncode, 2)

    def test_stats_count_each_fate(self):
        text = output("stats", GOLDEN)
        self.assertRegex(text, r"\nHit +0 +2 +1 +0 +2 +0 +90  1, 1, 1\n")
        self.assertRegex(text, r"\nEmpty +0 +2 +0 +2 +1 +2 +0  4, 502, 1000\n")
        self.assertIn("loads:        1\n", text)

    def test_why_tells_who_cancelled_and_what_was_polled(self):
        self.assertIn("firings: 2\n    cancelled while handling event 4, Script", output("why", GOLDEN, 3))
        self.assertIn("cancelled from outside", output("why", GOLDEN, 13))
        self.assertRegex(
            output("why", GOLDEN, 11), r"(?s)forwarded.*by event 10, Chest.*by event 1, .*in a save"
        )
        self.assertIn("caused by event 17, Jump", output("why", GOLDEN, 18))

    def test_diff_names_a_planted_desync_among_100000_events(self):
        run("scenes", "brawl", "a")
        run("scenes", "brawl", "b", 87654)
        self.assertRegex(output("stats", "a"), r"\nHit +0 +100100 +0 +100000 ")
        result = run("evq-log", "diff", "a", "b")
        self.assertEqual(result.returncode, 1)
        self.assertIn("(event 87754), `Hit.position.y` is 1.5 in A and 1.5001 in B\n", result.stdout)
        self.assertIn("while handling event 87654, Hit for 54 at 87654", result.stdout)
        chain = output("why", "b", 87754, "--depth", 2)
        self.assertEqual(
            re.findall(r"event (\d+)|(\d+) more", chain)[1:],
            [("87654", ""), ("87554", ""), ("", "874"), ("54", "")],
        )

    def test_a_killed_recorder_leaves_a_readable_log(self):
        log = Path("killed")
        with subprocess.Popen([PROGRAMS["scenes"], "endless", log]) as game:
            while game.poll() is None and not (log.exists() and log.stat().st_size > 200_000):
                time.sleep(0.001)
            game.kill()
        self.assertEqual(game.returncode, -9)
        result = run("evq-log", "dump", log, "--to", 1000)
        self.assertEqual(result.returncode, 0)
        self.assertIn("cut short", result.stderr)
        self.assertEqual([json.loads(line)["time"] for line in result.stdout.splitlines()], [*range(1, 1001)])

    def test_a_cut_inside_a_handler_shows_it_running(self):
        write_log("cut", [next(blocks_of(GOLDEN.read_bytes())), (1, b"\x0d\1\1\1\x07\1\3")])
        self.assertIn('"fate":"running"', run("evq-log", "dump", "cut").stdout)
        self.check_trace(run("evq-log", "trace", "cut").stdout)
        Path("cut").write_bytes(GOLDEN.read_bytes()[:-40])
        result = run("evq-log", "diff", "cut", GOLDEN)
        self.assertEqual(result.returncode, 1)
        self.assertIn("in A comes the end of the log", result.stdout)
        self.assertIn("cut short", result.stderr)

    def check_trace(self, text):
        """Slices must nest on each track, and each end of an arrow must lie in one. Returns the arrows."""
        entries = json.loads(text)["traceEvents"]
        named = {entry["tid"] for entry in entries if entry["ph"] == "M" and entry["name"] == "thread_name"}
        stacks, ends = {track: [] for track in named}, {}
        for entry in sorted(
            (entry for entry in entries if entry["ph"] != "M"), key=lambda entry: entry["ts"]
        ):
            stack, moment = stacks[entry["tid"]], entry["ts"]
            while stack and stack[-1]["ph"] == "X" and stack[-1]["ts"] + stack[-1]["dur"] < moment:
                stack.pop()
            if entry["ph"] in "BX":
                stack.append(entry)
            elif entry["ph"] == "E":
                self.assertLess(stack.pop()["ts"], moment)
            elif entry["ph"] in "sf":
                self.assertEqual(entry.get("bp"), "e" if entry["ph"] == "f" else None)
                ends.setdefault((entry["cat"], entry["name"], entry["id"]), []).append(
                    (entry["ph"], stack[-1])
                )
            else:
                self.assertEqual(entry["ph"], "i")
        self.assertEqual([entry for stack in stacks.values() for entry in stack if entry["ph"] == "B"], [])
        for pair in ends.values():
            self.assertEqual([phase for phase, _ in pair], ["s", "f"])
        return {(start["name"], end["name"]) for (_, start), (_, end) in ends.values()}

    def test_trace_has_arrows_from_causes_to_effects(self):
        posts = {("Plain", "Plain")} | {
            (f"post {name}", name) for name in ["Empty", "Script", "Jump", "Plain"]
        }
        for tick in ["1", "16667", "0.001"]:
            arrows = self.check_trace(output("trace", GOLDEN, "--tick", tick))
            self.assertEqual(arrows, {("Hit", "Chest"), ("Critical", "Chest"), *posts})

    def test_trace_and_why_agree_on_causes_in_a_poll_loop(self):
        run("scenes", "poll", "poll")
        self.assertEqual(
            self.check_trace(output("trace", "poll")),
            {("post Jump", "Jump"), ("Jump", "Plain"), ("post Empty", "Empty")},
        )
        self.assertRegex(output("why", "poll", 3), r"(?s)^event 3, Plain.*caused by event 1, Jump")
        self.assertNotIn("caused by", output("why", "poll", 4))
        slices = [e for e in json.loads(output("trace", "poll"))["traceEvents"] if e["ph"] in "BE"]
        self.assertEqual([e.get("name") for e in slices[:4]], ["Jump", "Empty", None, None])
        self.assertEqual(slices[1]["args"]["cause"], 1)

    def test_trace_stays_within_what_perfetto_reads(self):
        run("scenes", "extremes", "extremes")
        text = output("trace", "extremes", "--tick", 1000)
        self.assertEqual(len(self.check_trace(text)), 2)
        entries = json.loads(text)["traceEvents"]
        self.assertLess(max(entry.get("ts", 0) for entry in entries) * 1000, 2**63)
        numbers, strings = (entry["args"]["arguments"] for entry in entries if entry["ph"] == "B")
        self.assertEqual(
            [numbers[name] for name in ["d", "h", "single", "real"]],
            [2**63 - 1, str(2**63), 0.5, "0.00012345678901234567"],
        )
        self.assertEqual(strings, {"café\x9b\\x9b": "\x1b[2J\a\x7f\x9b\\xff"})
        self.assertNotIn("\\ud", text)

    def test_graph_has_an_edge_for_each_kind_of_cause(self):
        text = output("graph", GOLDEN)
        names = dict(re.findall(r'^  (n\d+) \[label="([\w ]+)', text, re.MULTILINE))
        edges = {
            f"{names[a]} {label} {names[b]}"
            for a, b, label in re.findall(r'(n\d+) -> (n\d+) \[label="(.*?)"', text)
        }
        self.assertLess(
            {
                "Hit posts 1 Chest",
                "Chest forwards 2 Chest",
                "Script cancels 1 Empty",
                "outside handlers sends 1 Hit",
            },
            edges,
        )
        if shutil.which("dot"):
            drawn = subprocess.run(["dot", "-Tsvg"], input=text, capture_output=True, text=True, check=True)
            self.assertIn(">2 unheard<", drawn.stdout)

    def test_mistakes_are_explained(self):
        Path("empty").write_bytes(b"")
        for words, complaint in [
            ([], "usage:"),
            (["dumb", GOLDEN], "no command `dumb`"),
            (["dump"], "needs a file"),
            (["dump", "absent"], "absent: No such file"),
            (["dump", "."], "Is a directory"),
            (["dump", "empty"], "too short"),
            (["graph", HERE / "later.def"], "neither a log nor a save"),
            (["dump", GOLDEN, "--type", "Hitt"], "`Hit`"),
            (["dump", GOLDEN, "--target", "-1"], "not `-1`"),
            (["dump", GOLDEN, "--from", "1s"], "not `1s`"),
            (["dump", GOLDEN, "--to"], "--to is missing"),
            (["stats", GOLDEN, "--to", "1"], "no option --to"),
            (["stats", GOLDEN, "more"], "does not expect `more`"),
            (["why", GOLDEN], "N is missing"),
            (["why", GOLDEN, 19], "no event 19: it has 18"),
            (["why", GOLDEN, 1, "--depth", 0], "from 1 to 1000"),
            (["trace", GOLDEN, "--tick", "nan"], "above 0"),
            (["diff", GOLDEN, "absent"], "absent"),
        ]:
            result = run("evq-log", *words)
            self.assertEqual((result.returncode, result.stdout), (2, ""), words)
            self.assertIn(complaint, result.stderr)
        self.assertIn("usage:", output("why", "--help"))
        self.assertRegex(output("--version"), r"^evq-log \d")

    def test_the_docs_show_what_the_commands_print(self):
        def transcript(block):
            text = ""
            for command in re.findall(r"^\$ (.*)", block[1], re.MULTILINE):
                printed = run(*command.split(), stderr=subprocess.STDOUT).stdout
                text += f"$ {command}\n{printed}"
            return f"```console\n{text}```"

        for page in [DOCS / "debugging.md", DOCS / "evq-log.md"]:
            text = page.read_text("utf-8")
            self.assertIn("```console", text)
            today = re.sub(r"```console\n(.*?)```", transcript, text, flags=re.DOTALL)
            if UPDATE:
                page.write_text(today, "utf-8")
            self.assertEqual(page.read_text("utf-8"), today)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        unittest.main(argv=sys.argv[:1])
