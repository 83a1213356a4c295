"""Lists of files, and the pane that shows one file in full."""
