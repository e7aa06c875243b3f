"""Holds evq's JSON against Python's. The argument is the program built from echo.c."""

import json
import math
import random
import struct
import subprocess
import sys
import unittest
from decimal import Decimal, localcontext
from pathlib import Path

ECHO = sys.argv.pop()
GOLDEN = Path(__file__).parent / "golden" / "v1.jsonl"


def refuse_constant(name):
    raise ValueError(f"{name} is not JSON")


def echo(lines):
    text = "".join(line + "\n" for line in lines).encode()
    output = subprocess.run([ECHO], input=text, capture_output=True, check=True).stdout.splitlines()
    assert len(output) == len(lines)
    return [line.decode() for line in output]


def echo_args(event, args_texts):
    """The arguments as evq writes them, with floats as exact decimals."""
    lines = echo([f'{{"event":"{event}","args":{args}}}' for args in args_texts])
    return [json.loads(line, parse_float=Decimal, parse_constant=refuse_constant)["args"] for line in lines]


def from_bits(code, bits):
    return struct.unpack("<" + code, bits.to_bytes(struct.calcsize(code), "little"))[0]


def to_f32(number):
    try:
        return struct.unpack("<f", struct.pack("<f", number))[0]
    except OverflowError:
        return math.inf


class AgainstPython(unittest.TestCase):
    def setUp(self):
        self.random = random.Random(1)

    def test_the_golden_lines_survive_being_rewritten_by_python(self):
        lines = GOLDEN.read_text(encoding="utf-8").splitlines()
        events = [json.loads(line, parse_constant=refuse_constant) for line in lines]
        self.assertEqual(echo([json.dumps(event, sort_keys=True) for event in events]), lines)

    def test_an_f64_is_written_with_the_digits_of_repr(self):
        numbers = [from_bits("d", self.random.getrandbits(64)) for _ in range(3000)]
        numbers += [2.0**power for power in range(-1074, 1024)] + [10.0**power for power in range(-30, 30)]
        numbers += [round(self.random.uniform(-999, 999), self.random.randrange(9)) for _ in range(1000)]
        numbers = [number for number in numbers if math.isfinite(number)]
        found = echo_args("Numbers", [f'{{"real":{number:.25e}}}' for number in numbers])
        for number, args in zip(numbers, found):
            self.assertEqual(args["real"], Decimal(repr(number)))

    def test_an_f32_round_trips_and_no_shorter_text_would(self):
        numbers = [from_bits("f", self.random.getrandbits(32)) for _ in range(3000)]
        numbers = [n for n in numbers if math.isfinite(n)] + [2.0**power for power in range(-149, 128)]
        for number, args in zip(numbers, echo_args("Numbers", [json.dumps({"single": n}) for n in numbers])):
            written = args["single"].normalize()
            self.assertEqual(to_f32(float(written)), number)
            _, digits, exponent = written.as_tuple()
            for rounding in ("ROUND_UP", "ROUND_DOWN") if len(digits) > 1 else ():
                shorter = written.quantize(Decimal(1).scaleb(exponent + 1), rounding)
                self.assertNotEqual(to_f32(float(shorter)), number)

    def test_a_last_digit_far_away_still_breaks_a_tie(self):
        texts = []
        with localcontext() as context:
            context.prec = 2000
            for _ in range(100):
                bits = self.random.getrandbits(self.random.choice((50, 62)))
                tie = (Decimal(from_bits("d", bits)) + Decimal(from_bits("d", bits + 1))) / 2
                texts += [str(tie + tie.scaleb(-1000) * nudge) for nudge in (-1, 0, 1)]
        for text, args in zip(texts, echo_args("Numbers", [f'{{"real":{text}}}' for text in texts])):
            self.assertEqual(float(args["real"]), float(text))

    def test_integers_are_exact(self):
        sent = [
            {"d": self.random.getrandbits(64) - 2**63, "h": self.random.getrandbits(64)} for _ in range(500)
        ]
        found = echo_args("Numbers", [f'{{"d":{args["d"]}.0,"h":{args["h"]}00e-2}}' for args in sent])
        self.assertEqual([{"d": args["d"], "h": args["h"]} for args in found], sent)

    def test_any_bytes_make_a_valid_string_and_come_back(self):
        pieces = [bytes([byte]) for byte in range(1, 256)] + [
            b"\xed\xa0\x80",
            b"\xf4\x90\x80\x80",
            b"\xe0\x80\x80",
        ] * 9
        pieces += [chr(code).encode() for code in (0x80, 0x7FF, 0x800, 0xFFFF, 0x10000, 0x10FFFF)] * 20
        strings = [
            b"".join(self.random.choices(pieces, k=6)).decode(errors="surrogateescape") for _ in range(2000)
        ]
        found = echo_args("Script", [json.dumps({"name": string}) for string in strings])
        self.assertEqual([args["name"] for args in found], strings)

    def test_what_python_refuses_is_refused(self):
        sample = '{"a":[1,-0.5e+3,true,false,null,"x\\n\\u00e9"], "b":{}}'
        texts = []
        for _ in range(3000):
            at = self.random.randrange(len(sample))
            texts.append(sample[:at] + self.random.choice(["", *'{}[]",:0-.eE\\ tn']) + sample[at + 1 :])
        lines = [f'{{"event":"Empty","meta":[{text}]}}' for text in texts]
        for line, answer in zip(lines, echo(lines)):
            try:
                is_json = bool(json.loads(line))
            except ValueError:
                is_json = False
            self.assertEqual(not answer.startswith("error"), is_json, line)


if __name__ == "__main__":
    unittest.main()
