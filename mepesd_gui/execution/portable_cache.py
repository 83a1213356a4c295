"""numba's cache, tied to the program's version in place of its path, so that the bundle can ship it."""

from pathlib import Path

from numba.core import caching, config

from mepesd_gui.records.release import program_version


class PortableLocator(caching.UserProvidedCacheLocator):
    """All is kept in one folder."""

    def get_cache_path(self) -> str:
        return str(config.CACHE_DIR)  # type: ignore[attr-defined]

    def get_disambiguator(self) -> str:
        """numba names a file by its module and function, but two packages may have a module of one name."""
        return f"{Path(self._py_file).parent.name}-{self._lineno}"

    def get_source_stamp(self) -> str:
        return program_version()
