"""Line icons for the toolbar, drawn in the theme's ink."""

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

_PIXELS = 48
_PATHS = {  # on a square of 24
    "add": "M3 5h6l2 3h10v11H3z M12 11v5 M9.5 13.5h5",
    "analyse": "M7 4l13 8l-13 8z",
    "deep": "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0 -13 0 M15.5 15.5L21 21",
    "passphrases": "M3 12a4 4 0 1 0 8 0a4 4 0 1 0 -8 0 M11 12h10v4 M17 12v3",
    "verify": "M12 3l8 3v6q0 6 -8 9q-8 -3 -8 -9V6z M8.5 12l2.5 2.5l4.5 -5",
    "report": "M6 3h8l5 5v13H6z M14 3v5h5 M9 13h7 M9 17h7",
}


def icon(name: str, ink: QColor) -> QIcon:
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path d="{_PATHS[name]}" fill="none" '
        f'stroke="{ink.name()}" stroke-width="1.8" stroke-linecap="round" stroke-linejoin="round"/></svg>'
    )
    picture = QPixmap(_PIXELS, _PIXELS)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        QSvgRenderer(QByteArray(svg.encode())).render(painter)
    return QIcon(picture)
