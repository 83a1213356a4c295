"""Cut an HTML page into small trees, one for each message, so that a large page is never held as one tree."""

import re
from collections import Counter
from collections.abc import Iterator
from html.parser import HTMLParser
from xml.etree.ElementTree import Element, TreeBuilder

_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_BLOCKS = {"br", "div", "p", "li", "tr", "blockquote", "h1", "h2", "h3"}
_CHUNK = 1 << 20  # characters


class _Cutter(HTMLParser):
    def __init__(self, names: frozenset[str]) -> None:
        super().__init__()
        self.finished: list[Element] = []
        self._names, self._tree = names, TreeBuilder()
        self._open: list[str] = []
        self._open_counts = Counter[str]()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {key: value or "" for key, value in attrs}
        if self._open or not self._names.isdisjoint((f"<{tag}>", *values.get("class", "").split())):
            self._tree.start(tag, values)
            self._open.append(tag)
            self._open_counts[tag] += 1
            if tag in _VOID:
                self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        """It also ends what was left open inside it."""
        ended = None
        while ended != tag and self._open_counts[tag]:
            element = self._tree.end(ended := self._open.pop())
            self._open_counts[ended] -= 1
            if not self._open:
                self.finished.append(element)
                self._tree = TreeBuilder()

    def handle_data(self, data: str) -> None:
        if self._open:
            self._tree.data(data)

    def close(self) -> None:
        super().close()
        while self._open:
            self.handle_endtag(self._open[-1])


def blocks(page: str, *names: str) -> Iterator[Element]:
    """The outermost elements that have one of these classes, or a tag given as "<title>"."""
    cutter = _Cutter(frozenset(names))
    for start in range(0, len(page), _CHUNK):
        cutter.feed(page[start : start + _CHUNK])
        yield from cutter.finished
        cutter.finished.clear()
    cutter.close()
    yield from cutter.finished


def lacks_its_end(page: str) -> bool:
    return "</html>" not in page[-_CHUNK:].lower() and "<html" in page[:_CHUNK].lower()


def has_class(element: Element, *names: str) -> bool:
    return any(name in names for name in element.get("class", "").split())


def find_all(element: Element, *names: str, outside: tuple[str, ...] = ()) -> Iterator[Element]:
    """The outermost elements below it that have one of these classes, and are in none of the classes `outside`."""
    for child in element:
        if has_class(child, *names):
            yield child
        elif not has_class(child, *outside):
            yield from find_all(child, *names, outside=outside)


def find(element: Element, *names: str, outside: tuple[str, ...] = ()) -> Element:
    """An empty element if there is none."""
    return next(find_all(element, *names, outside=outside), Element(""))


def _words(element: Element, outside: tuple[str, ...]) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        edge = "\n" if child.tag in _BLOCKS else ""
        yield from () if has_class(child, *outside) else (edge, *_words(child, outside), edge)
        yield child.tail or ""


def text_of(element: Element, outside: tuple[str, ...] = ()) -> str:
    return "\n".join(filter(None, (line.strip() for line in "".join(_words(element, outside)).split("\n"))))


def local_files(element: Element, *attributes: str, outside: tuple[str, ...] = ()) -> list[str]:
    """Where it, or anything below it, points with one of these attributes, other than to the web or into a page."""
    found = [element.get(name, "") for name in attributes]
    for child in element:
        found += [] if has_class(child, *outside) else local_files(child, *attributes, outside=outside)
    return list(dict.fromkeys(each for each in found if not re.match(r"$|#|(?!file:)[a-z][\w+.-]+:", each, re.I)))
