"""Light and dark palettes."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

THEMES = ("system", "light", "dark")
_Role = QPalette.ColorRole
_COLOURS = {  # light, dark
    (_Role.Base,): ("#ffffff", "#1d1f22"),
    (_Role.AlternateBase, _Role.ToolTipBase): ("#f5f6f8", "#26292d"),
    (_Role.Text, _Role.WindowText, _Role.ButtonText, _Role.ToolTipText): ("#1b1d20", "#e6e7e9"),
    (_Role.PlaceholderText,): ("#72767c", "#92969c"),
    (_Role.Highlight, _Role.Accent): ("#2f66a8", "#3d78bf"),
    (_Role.Link, _Role.LinkVisited): ("#1f5fb0", "#7fb4f5"),
    (_Role.HighlightedText,): ("#ffffff", "#ffffff"),
}


def apply_theme(name: str) -> None:
    dark = name == "dark" or (name == "system" and QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark)
    palette = QPalette(QColor("#383b40" if dark else "#eceef1"), QColor("#2c2f33" if dark else "#f0f1f3"))
    for roles, colours in _COLOURS.items():
        for role in roles:
            palette.setColor(role, QColor(colours[dark]))
    for role in (_Role.Text, _Role.WindowText, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#80848a" if dark else "#9a9ea4"))
    QApplication.setPalette(palette)
