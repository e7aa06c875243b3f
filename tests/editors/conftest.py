"""A stand-in for an editor, which calls the server's methods with no transport between."""

import re

import pytest

from evqc.lsp.server import Server


def position(text, offset):
    lines = re.split("\r\n|\r|\n", text[:offset])
    return {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le", "replace")) // 2}


class Editor:
    """Files go by their names within the workspace. `$` marks the cursor in a piece of text."""

    def __init__(self, folder):
        self.folder = folder
        self.texts = {}
        self.shown = {}
        self.start()

    def start(self, **options):
        self.server = Server()
        self.server.handlers["initialize"](
            {"rootUri": self.folder.as_uri(), "initializationOptions": options}
        )

    def uri(self, name):
        return (self.folder / name).as_uri()

    def name(self, uri):
        return next(name for name in self.texts if self.uri(name) == uri)

    def write(self, name, text, encoding="utf-8"):
        self.texts[name] = text
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(text.encode(encoding))

    def call(self, method, name, **params):
        params["textDocument"] = {"uri": self.uri(name), "text": self.texts[name]}
        return self.server.handlers[f"textDocument/{method}"](params)

    def open(self, name, text=None):
        self.texts[name] = self.texts[name] if text is None else text
        self.call("didOpen", name)

    def change(self, name, text):
        self.texts[name] = text
        self.call("didChange", name, contentChanges=[{"text": text}])

    def ask(self, method, name, near, **params):
        text = self.texts[name]
        offset = text.index(near.replace("$", "")) + near.index("$")
        return self.call(method, name, position=position(text, offset), **params)

    def offsets(self, name, range_):
        text = self.texts[name]
        offsets = [position(text, offset) for offset in range(len(text) + 1)]
        return offsets.index(range_["start"]), offsets.index(range_["end"])

    def text_in(self, name, range_):
        return self.texts[name][slice(*self.offsets(name, range_))]

    def problems(self):
        """For each file with any, the text that each marks and the first line of its message."""
        self.shown |= {
            self.name(each["uri"]): each["diagnostics"] for each in self.server.changed_diagnostics()
        }
        return {
            name: [
                (self.text_in(name, each["range"]), each["message"].split("\n")[0]) for each in diagnostics
            ]
            for name, diagnostics in self.shown.items()
            if diagnostics
        }

    def rename(self, name, near, new):
        """The new text of each file that changes."""
        texts = {}
        for uri, edits in self.ask("rename", name, near, newName=new)["changes"].items():
            changed = self.name(uri)
            text = self.texts[changed]
            for edit in reversed(edits):
                start, end = self.offsets(changed, edit["range"])
                text = text[:start] + edit["newText"] + text[end:]
            texts[changed] = text
        return texts


@pytest.fixture
def editor(tmp_path):
    folder = tmp_path / "my game #1 100% é"
    folder.mkdir()
    return Editor(folder)
