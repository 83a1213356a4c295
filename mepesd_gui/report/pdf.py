"""Typeset the report. All text reaches the template as JSON data, so none of it can act as markup."""

import base64
import io
import json
from collections import defaultdict
from collections.abc import Callable
from importlib.resources import files
from typing import Any

import typst
from PIL import Image

from mepesd_gui.records.arrays import Array
from mepesd_gui.report.tables import visible

_PICTURE_SIDE = 420


def picture_svg(rgb: Array) -> str:
    """Wrapped in SVG, a picture travels inside the data and never touches the disk."""
    image, buffer = Image.fromarray(rgb), io.BytesIO()
    image.thumbnail((_PICTURE_SIDE, _PICTURE_SIDE))
    image.save(buffer, "JPEG", quality=88)
    size = f'width="{image.width}" height="{image.height}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size}><image {size} '
        f'href="data:image/jpeg;base64,{base64.b64encode(buffer.getvalue()).decode()}"/></svg>'
    )


def _without_glyphs(characters: set[str]) -> set[str]:
    """A missing glyph is a silent box, except under PDF/A, which refuses it. Asks a block of 128 at a time."""
    blocks, fonts = defaultdict(set), typst.Fonts()
    for character in characters:
        blocks[ord(character) >> 7].add(character)
    blocks.pop(0, None)
    missing = set()
    for block in blocks.values():
        try:
            typst.compile(
                b"#sys.inputs.text", sys_inputs={"text": " ".join(block)}, font_paths=fonts, pdf_standards="a-2b"
            )
        except typst.TypstError:
            missing |= block
    return missing


def _each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: item if key.endswith("svg") else _each_text(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_each_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def typeset(content: dict[str, Any]) -> bytes:
    content = _each_text(content, lambda text: "\n".join(map(visible, text.split("\n"))))
    code_points = {
        ord(each): f"<U+{ord(each):04X}>" for each in _without_glyphs(set(json.dumps(content, ensure_ascii=False)))
    }
    data = json.dumps(_each_text(content, lambda text: text.translate(code_points)))
    return typst.compile(files("mepesd_resources").joinpath("report.typ").read_bytes(), sys_inputs={"data": data})
