"""What last wrote a JPEG, as far as its tables and structure tell."""

from dataclasses import dataclass

from mepesd_gui.records.words import listed

CAMERA, SERVICE, REWRITTEN, UNKNOWN = "camera", "service", "rewritten", "unknown"


@dataclass(frozen=True)
class Provenance:
    kind: str
    name: str = ""  # of the service or library; a camera's comes from EXIF, and is untrusted text
    remark: str = ""  # in our own words
    foreign_tables: bool = False  # a library's layout around tables that are not its own
    camera_like: bool = False  # a library's layout around a picture with a camera's size and quality
    service_like: bool = False  # the same, with those of a service that writes another layout
    tools: tuple[str, ...] = ()  # the hiding tools that code a JPEG in this way

    def __post_init__(self) -> None:
        object.__setattr__(self, "tools", tuple(self.tools))  # a case stores it as a JSON list

    @property
    def label(self) -> str:
        """Short, for counting alike files."""
        labels = {CAMERA: "as a camera writes it", SERVICE: f"as {self.name} writes it"}
        return (labels | {REWRITTEN: f"rewritten by {self.name}"}).get(self.kind, UNKNOWN)

    @property
    def words(self) -> str:
        named = f"its EXIF names “{self.name}”" if self.kind == CAMERA else ""
        shared = f"ordinary programs share this layout with {listed(self.tools)}" if self.tools else ""
        return "; ".join(filter(None, (self.label, named, self.remark, shared)))
