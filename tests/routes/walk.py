"""Every route of the site, with its address in a study that has one of everything."""

from typing import NamedTuple

from django.urls import get_resolver, reverse


class Route(NamedTuple):
    name: str
    view: object
    parameters: tuple

    def address(self, world):
        unknown = set(self.parameters) - set(world.keys)
        assert not unknown, f"give the `world` fixture an object for {unknown}"
        return reverse(self.name, kwargs={name: world.keys[name] for name in self.parameters})


def _walk(patterns, inherited=()):
    for entry in patterns:
        parameters = (*inherited, *entry.pattern.regex.groupindex)
        if hasattr(entry, "url_patterns"):
            yield from _walk(entry.url_patterns, parameters)
        else:
            yield Route(entry.name, entry.callback, parameters)


ROUTES = list(_walk(get_resolver().url_patterns))
IN_A_STUDY = [route for route in ROUTES if "study" in route.parameters]
