"""The corpus of innocent images: its lists, their loader, and ordinary edits. See docs/corpus.md."""
