"""Plays evq-arcade with real key presses on an X server of its own. Usage: test_keys.py PROGRAM

It never sleeps: each step reads the game's report of every frame until the expected one comes.
"""

import collections
import contextlib
import json
import os
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

WIDTH, HEIGHT, FIELD_WIDTH = 960, 600, 640
CYAN, WHITE, YELLOW = 0x4FE0F5, 0xF0F3FF, 0xFFD75E
BANNER = (150, 240, 490, 282)
MOST_FRAMES = 2000
SKIPPED = 77


@contextlib.contextmanager
def running(command, **options):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            process.stdout.read()  # or it may be stuck writing


class Desktop:
    def __init__(self, folder, display):
        self.folder = folder
        self.env = {
            **os.environ,
            "DISPLAY": f":{display}",
            "SDL_VIDEODRIVER": "x11",
            "SDL_RENDER_DRIVER": "software",
            "SDL_FRAMEBUFFER_ACCELERATION": "0",
            "DBUS_SESSION_BUS_ADDRESS": "disabled:",
            "DBUS_SYSTEM_BUS_ADDRESS": "disabled:",
            "XMODIFIERS": "@im=none",
        }

    def keys(self, *words):
        subprocess.run(["xdotool", *words], env=self.env, check=True)

    def colours(self, left, top, right, bottom):
        """Counts the pixels of each colour in part of the screen, which Xvfb keeps in an XWD file."""
        image = (self.folder / "Xvfb_screen0").read_bytes()
        header = struct.unpack_from(">25I", image)
        start, stride = header[0] + 12 * header[19], header[12]
        row = struct.Struct(f"{'>' if header[7] else '<'}{right - left}I")
        rows = (row.unpack_from(image, start + y * stride + 4 * left) for y in range(top, bottom))
        return collections.Counter(pixel & 0xFFFFFF for pixels in rows for pixel in pixels)


@contextlib.contextmanager
def open_desktop():
    with tempfile.TemporaryDirectory() as folder:
        screen = ["-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-fbdir", folder, "-nocursor"]
        with running(["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", *screen]) as server:
            yield Desktop(Path(folder), int(server.stdout.readline()))


class Game:
    def __init__(self, desktop, process):
        self.desktop = desktop
        self.process = process
        self.past = {}  # the state of play at each reading of its clock
        self.until("a first frame", lambda frame: True)

    def until(self, expected, matches):
        for _ in range(MOST_FRAMES):
            line = self.process.stdout.readline()
            assert line, f"the game ended before {expected}"
            frame = json.loads(line)
            if not frame["rewinding"]:
                self.past[frame["play"]["clock"]] = frame["play"]
            if matches(frame):
                return frame
        raise AssertionError(f"{MOST_FRAMES} frames passed without {expected}; the last was {line}")

    def press(self, key, **expected):
        self.desktop.keys("key", key)
        return self.until(expected, lambda frame: expected.items() <= frame.items())

    def quit(self):
        self.desktop.keys("key", "Escape")
        self.process.stdout.read()
        assert self.process.wait() == 0


@contextlib.contextmanager
def start_game(desktop, program, seed):
    command = [program, "--report", "--seed", str(seed), "--save", str(desktop.folder / "quick save")]
    with running(command, env=desktop.env) as process:
        yield Game(desktop, process)


def ship_x(frame):
    return frame["play"]["bodies"][0][0]


def steer_and_fire(game):
    game.desktop.keys("keydown", "Left", "keydown", "space")
    game.until("a move to the left", lambda frame: ship_x(frame) < 250)
    game.until("a cooldown", lambda frame: "GunReady@" in frame["play"]["pending"])
    game.desktop.keys("keyup", "Left")


def pause(game):
    paused = game.press("p", paused=1)
    later = game.until("the interface's clock moving on", lambda frame: frame["ui"] > paused["ui"] + 200_000)
    assert later["play"] == paused["play"]
    return paused


def look_at_the_screen(game, paused):
    x, y = (round(place) for place in paused["play"]["bodies"][0])
    colours = game.desktop.colours
    game.until("the banner on the screen", lambda frame: colours(*BANNER)[WHITE] > 2000)
    assert colours(x - 20, y - 24, x + 20, y + 20)[CYAN] > 200, "the ship is not where the game says"
    panel = colours(FIELD_WIDTH, 0, WIDTH, 400)
    assert panel[YELLOW] > 500, "the overlay has no heading"
    assert panel[WHITE] > 1000, "the overlay lists no events"


def rewind(game, start):
    goal = start["play"]["clock"] - 300_000
    game.desktop.keys("keydown", "r")
    frame = game.until("a rewind", lambda frame: frame["rewinding"])
    while frame["play"]["clock"] > goal:
        assert frame["play"] == game.past[frame["play"]["clock"]]
        frame = game.until("an earlier frame", lambda new, old=frame: new["play"] != old["play"])
    game.desktop.keys("keyup", "r")
    return game.until("the end of the rewind", lambda frame: not frame["rewinding"])


def first_sitting(game):
    game.press("F9", notice="Could not load")
    steer_and_fire(game)
    saved = pause(game)
    look_at_the_screen(game, saved)
    game.press("F5", notice="Saved")

    game.press("p", paused=0)
    game.desktop.keys("keyup", "space", "keydown", "Right")
    game.until("a move to the right", lambda frame: ship_x(frame) > ship_x(saved) + 150)
    game.desktop.keys("keyup", "Right")
    before = pause(game)
    after = rewind(game, before)
    assert after["play"]["clock"] < before["play"]["clock"]

    assert game.press("F9", notice="Loaded")["play"] == saved["play"]
    game.press("p", paused=0)
    game.until("the gun stopping, as its key is up", lambda frame: "GunReady" not in frame["play"]["pending"])
    game.quit()
    return saved


def second_sitting(game, saved):
    game.press("p", paused=1)
    assert game.press("F9", notice="Loaded")["play"] == saved["play"]
    fresh = game.press("Return", paused=0)
    assert (ship_x(fresh), fresh["play"]["score"]) == (FIELD_WIDTH / 2, 0)
    game.quit()


def main(program):
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        print("Skipped: this needs Xvfb and xdotool.")
        return SKIPPED
    with open_desktop() as desktop:
        with start_game(desktop, program, seed=1) as game:
            saved = first_sitting(game)
        with start_game(desktop, program, seed=2) as game:
            second_sitting(game, saved)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
