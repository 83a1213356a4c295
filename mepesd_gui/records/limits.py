"""The stated limits. Input past one is refused before any costly work."""

MAX_FILE_BYTES = 1 << 30
MAX_PIXELS = 256_000_000
MIN_SIDE = 8
MAX_FOLDER_DEPTH = 64
MAX_PARTS = 500_000  # chunks, segments, tags or strips in one file; what follows them counts as stray bytes
DECODE_SECONDS = 180  # for one file in a worker; past that it counts as hung

TOO_MANY_PIXELS = f"over the limit of {MAX_PIXELS // 10**6} megapixels"
