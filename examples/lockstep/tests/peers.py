"""Runs pairs of evq-lockstep on 127.0.0.1. Usage: peers.py PROGRAM PATCHED_PROGRAM"""

import socket
import subprocess
import sys
import unittest

PROGRAM, PATCHED = sys.argv[1:3]


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True, timeout=200)
    return result.returncode, result.stdout, result.stderr


def play(guest, *options):
    """Returns the status, output and errors of the host and of its guest."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([PROGRAM, "host"], **pipes) as host:
        port = host.stdout.readline().split()[-1]
        joined = run(guest, "join", port, *options)
        output, errors = host.communicate(timeout=200)
    return (host.returncode, output, errors), joined


class Peers(unittest.TestCase):
    def check_failure(self, result, words):
        status, output, errors = result
        self.assertRegex(errors, rf"\Aevq-lockstep: {words}.*\n\Z")
        self.assertNotIn("checksum", output)
        self.assertEqual(status, 1)

    def test_both_end_with_the_same_checksum(self):
        host, guest = play(PROGRAM)
        self.assertEqual(host, guest)
        status, output, errors = host
        self.assertEqual((status, errors), (0, ""))
        self.assertIn('turn 100: player 0 says "Nice gold"', output)
        self.assertIn('turn 200: player 1 says "Come and get it"', output)
        self.assertRegex(output, "checksum after 300 turns: [0-9a-f]{16}")

    def test_both_refuse_another_fingerprint(self):
        for result in play(PATCHED):
            self.check_failure(result, "refusing the peer: .*fingerprint")
            self.assertEqual(result[1], "")

    def test_both_catch_a_desync_on_its_turn(self):
        for result in play(PROGRAM, "--cheat"):
            self.check_failure(result, "desync at turn 150: ")

    def test_a_host_gives_up_waiting(self):
        self.check_failure(run(PROGRAM, "host", "--wait", "0"), "nobody joined")

    def test_a_port_that_another_program_holds(self):
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as silent:
            silent.bind(("127.0.0.1", 0))
            port = str(silent.getsockname()[1])
            self.check_failure(run(PROGRAM, "host", port), "cannot open the port")
            self.check_failure(run(PROGRAM, "join", port, "--wait", "1"), "no host answers")

    def test_bad_arguments_get_the_usage(self):
        for arguments in [[], ["join"], ["host", "70000"], ["host", "--wait"], ["host", "--wait", "soon"]]:
            status, _, errors = run(PROGRAM, *arguments)
            self.assertEqual((status, errors[:6]), (2, "Usage:"), arguments)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
