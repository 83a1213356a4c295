"""Typeset the report. All text reaches the template as JSON data, so none of it can act as markup."""

import json
from collections.abc import Callable
from dataclasses import asdict
from importlib.resources import files
from typing import Any

import typst

from mepesd_gui.report.document import Document
from mepesd_gui.report.parts import Svg
from mepesd_gui.report.tables import visible


def _without_glyphs(characters: list[str], fonts: typst.Fonts) -> list[str]:
    """A missing glyph is a silent box, except under PDF/A, which refuses it. Finds them by halving."""
    try:
        inputs = {"text": " ".join(characters)}
        typst.compile(b"#sys.inputs.text", sys_inputs=inputs, font_paths=fonts, pdf_standards="a-2b")
    except typst.TypstError:
        if (half := len(characters) // 2) == 0:
            return characters
        return _without_glyphs(characters[:half], fonts) + _without_glyphs(characters[half:], fonts)
    return []


def _each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _each_text(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_each_text(item, change) for item in value]
    return change(value) if isinstance(value, str) and not isinstance(value, Svg) else value


def typeset(document: Document) -> bytes:
    """A line break within a text is shown as an escape, so text of several lines comes as a list."""
    content, fonts = _each_text(asdict(document), visible), typst.Fonts()
    unusual = sorted(each for each in set(json.dumps(content, ensure_ascii=False)) if not each.isascii())
    code_points = {ord(each): f"<U+{ord(each):04X}>" for each in _without_glyphs(unusual, fonts)}
    data = json.dumps(_each_text(content, lambda text: text.translate(code_points)) | {"escaped": bool(code_points)})
    template = b"".join(files("mepesd_resources").joinpath(each).read_bytes() for each in ("links.typ", "report.typ"))
    return typst.compile(template, sys_inputs={"data": data}, font_paths=fonts)
