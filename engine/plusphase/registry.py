"""A registry: the classes of one kind of plug-in, by name."""

from pkgutil import resolve_name
from typing import Any, ClassVar, Generic, TypeVar

from plusphase.errors import choose, spelled

Part = TypeVar("Part")


class Registry(Generic[Part]):
    """Classes by name. One given as "module:Class" is imported when first asked for.

    Installed packages add theirs through the entry-point group `plusphase.<what>s`.
    """

    instances: ClassVar[dict[str, "Registry[Any]"]] = {}
    """Every registry by its kind of part, so that a worker process can be given the same."""

    def __init__(self, what: str, built_in: dict[str, str]) -> None:
        self.what = what
        self._parts: dict[str, str | type[Part]] = dict(built_in)
        self._searched = False
        self.instances.setdefault(what, self)

    def register(self, name: str, part: type[Part]) -> None:
        self._parts[name] = part

    def known(self) -> tuple[str, ...]:
        """The names met so far, without the slow search of installed packages."""
        return tuple(self._parts)

    def registered(self) -> dict[str, type[Part]]:
        """The classes that were given to `register`."""
        return {name: part for name, part in self._parts.items() if not isinstance(part, str)}

    def names(self) -> list[str]:
        if not self._searched:
            # Reading every package's metadata is slow, so it waits until a name is missing.
            from importlib.metadata import entry_points

            for entry in entry_points(group=f"plusphase.{self.what}s"):
                self._parts.setdefault(entry.name, entry.value)
            self._searched = True
        return list(self._parts)

    def __contains__(self, name: str) -> bool:
        return bool(spelled(name, self._parts) or spelled(name, self.names()))

    def spelling(self, name: str) -> str:
        """The registered form of a name, whatever its letter case."""
        return spelled(name, self._parts) or choose(self.what, name, self.names())

    def __getitem__(self, name: str) -> type[Part]:
        part = self._parts[self.spelling(name)]
        loaded: type[Part] = resolve_name(part) if isinstance(part, str) else part
        return loaded
