"""What names mean in one schema: its own declarations, and as `namespace.Name` those of its imports."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from . import model, syntax
from .diagnostics import Report
from .source import Token

_Node = TypeVar("_Node", bound=syntax.Named)
_Item = TypeVar("_Item", bound=model.Named)


def index(nodes: Iterable[_Node], what: str, report: Report) -> dict[str, _Node]:
    """The nodes by name, without any that repeats one."""
    found: dict[str, _Node] = {}
    for node in nodes:
        first = found.setdefault(node.name.text, node)
        if first is not node:
            message = f"the {what} `{node.name.text}` is declared twice"
            report.error(node.name, message, "rename or remove one", (first.name, "first declared here"))
    return found


class Scope(Generic[_Node, _Item]):
    """The types, the events or the constants. They come in any order, so each is checked on first use."""

    def __init__(
        self,
        namespace: str,
        nodes: dict[str, _Node],
        imported: Iterable[_Item],
        check: Callable[[_Node], _Item | None],
        report_cycle: Callable[[Token, str], None],
    ) -> None:
        self.nodes = nodes
        self.open: list[Token] = []  # uses that are waiting for their declarations, outermost first
        self._namespace = namespace
        self._imported = {item.full_name: item for item in imported}
        self._check = check
        self._report_cycle = report_cycle
        self._checked: dict[str, _Item | None] = {}

    def __contains__(self, name: str) -> bool:
        return self.own_name(name) in self.nodes or name in self._imported

    def own_name(self, name: str) -> str:
        return name.removeprefix(f"{self._namespace}.")

    def names(self) -> list[str]:
        return [*self.nodes, *self._imported]

    def get(self, use: Token) -> _Item | None:
        """What a name in this scope stands for, or None if a mistake, which is reported, has spoiled it."""
        if use.text in self._imported:
            return self._imported[use.text]
        name = self.own_name(use.text)
        if name not in self._checked:
            waiting = [self.own_name(token.text) for token in self.open]
            if name in waiting:
                self._report_cycle(use, " -> ".join([*waiting[waiting.index(name) :], name]))
                return None
            self.open.append(use)
            item = self._checked[name] = self._check(self.nodes[name])
            self.open.pop()
            if item:
                item.namespace = self._namespace
        return self._checked[name]

    def check_all(self) -> list[_Item]:
        """The schema's own items, in declared order."""
        return [item for node in self.nodes.values() if (item := self.get(node.name))]

    def in_order_of_use(self) -> list[_Item]:
        """The same, each after those that it uses."""
        return [item for item in self._checked.values() if item]


def gather_modules(
    namespace: model.Named, imports: list[tuple[Token, model.Schema]], report: Report
) -> list[model.Schema]:
    """Every schema that the imports bring, each after its own. A namespace must lead to one of them."""
    found: dict[str, model.Schema] = {}
    for path, imported in imports:
        for module in (*imported.modules, imported):
            name, place = module.namespace.name, module.namespace.where
            if name == namespace.name:
                hint = "give one of them another namespace, or use `include` to make them one schema"
                message = f"this imports `{name}`, which is this schema's own namespace"
                report.error(path, message, hint, (place, "the imported one is here"))
            elif (other := found.setdefault(name, module)) is not module:
                hint = "import only the schema's main file, or give one of them another namespace"
                notes = (place, "one is here"), (other.namespace.where, "the other is here")
                report.error(path, f"this imports a second schema with the namespace `{name}`", hint, *notes)
    return list(found.values())


def report_unknown(
    name: Token, what: str, known: list[str], hint: str, namespaces: list[str], report: Report
) -> None:
    namespace, dot, _ = name.text.partition(".")
    if dot and namespace not in namespaces:
        hint = 'import the schema that has it: `import "file.def";`'
        report.unknown(name._replace(text=namespace), "namespace", namespaces, hint)
    else:
        report.unknown(name, what, known, f"`{namespace}` does not declare it" if dot else hint)
