"""A case in the CASE/UCO ontology, as JSON-LD. It holds no payload and no passphrase."""

import json
import uuid
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any

from mepesd_gui.records.results import FileRow
from mepesd_gui.report.case_record import CaseRecord
from mepesd_gui.report.file_tables import summary
from mepesd_gui.report.overview import Row

_UCO_PARTS = ("action", "core", "identity", "observable", "tool", "types")
_CONTEXT = {
    "case-investigation": "https://ontology.caseontology.org/case/investigation/",
    **{f"uco-{part}": f"https://ontology.unifiedcyberontology.org/uco/{part}/" for part in _UCO_PARTS},
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}

Node = dict[str, Any]


def _typed(kind: str, value: str | None) -> Node | None:
    return {"@type": f"xsd:{kind}", "@value": value} if value else None


def _links(nodes: Iterable[Node]) -> list[Node]:
    return [{"@id": each["@id"]} for each in nodes]


class _Graph:
    """Identifiers follow from the case's first audit entry, so two exports of one case name a file alike."""

    def __init__(self, record: CaseRecord) -> None:
        self._space = uuid.uuid5(uuid.NAMESPACE_OID, "".join(entry.hash for entry in record.audit[:1]))
        self._record = record
        self._people = {
            row.user.id: self._node("uco-identity:Identity", row.user.name, {"uco-core:name": row.user.name})
            for row in record.overview.rows
        }

    def _node(self, kind: str, key: object, properties: Node) -> Node:
        stated = {name: value for name, value in properties.items() if value not in (None, "", [])}
        return {"@id": uuid.uuid5(self._space, f"{kind} {key}").urn, "@type": kind, **stated}

    def _remark(self, name: str, about: Node, statement: str, tag: str, key: object = "") -> Node:
        properties = {
            "uco-core:name": name,
            "uco-core:object": _links([about]),
            "uco-core:statement": statement,
            "uco-core:tag": tag,
        }
        return self._node("uco-core:Annotation", (name, about["@id"], key), properties)

    def _file(self, row: FileRow) -> Node:
        file, key = row.file, (row.file.id, row.file.sha256)
        naming = {
            "uco-observable:fileName": PurePosixPath(file.path).name,
            "uco-observable:filePath": file.path,
            "uco-observable:sizeInBytes": file.size if file.sha256 else None,
        }
        facets = [self._node("uco-observable:FileFacet", key, naming)]
        if file.sha256:
            digest = {"uco-types:hashMethod": "SHA256", "uco-types:hashValue": _typed("hexBinary", file.sha256)}
            content = {"uco-observable:hash": self._node("uco-types:Hash", key, digest)}
            facets.append(self._node("uco-observable:ContentDataFacet", key, content))
        if file.width:
            picture = {
                "uco-observable:pictureType": file.format,
                "uco-observable:pictureWidth": file.width,
                "uco-observable:pictureHeight": file.height,
            }
            facets.append(self._node("uco-observable:RasterPictureFacet", key, picture))
        return self._node("uco-observable:File", key, {"uco-core:hasFacet": facets})

    def _beside_file(self, row: FileRow, file: Node) -> Iterator[Node]:
        """Whose it is, and what the examiner made of it."""
        if owner := self._people.get(row.file.user_id or 0):
            sending = (f"{name}: {value}" for name, value in vars(row.file.message).items() if value)
            link = {
                "uco-core:source": _links([file]),
                "uco-core:target": _links([owner]),
                "uco-core:kindOfRelationship": "Attributed_To",
                "uco-core:isDirectional": True,
                "uco-core:description": "; ".join(sending),
            }
            yield self._node("uco-core:Relationship", (file["@id"], owner["@id"]), link)
        if row.note.note or row.note.tags:
            yield self._remark("examiner's note", file, row.note.note, row.note.tags)
        if fault := self._record.faults.get(row.file.id):
            yield self._remark("verification", file, fault, "")
        if row.note.exhibit:
            exhibit = {"case-investigation:exhibitNumber": str(row.note.exhibit), "uco-core:object": _links([file])}
            yield self._node("case-investigation:ProvenanceRecord", file["@id"], exhibit)

    def _verdict(self, row: Row) -> Node:
        person = self._people[row.user.id]
        return self._remark("verdict", person, row.verdict_text, row.result.verdict, self._record.run.id)

    def _analysis(self, files: list[Node], results: list[Node]) -> list[Node]:
        run = self._record.run
        program = {"uco-core:name": "MEPESD", "uco-tool:toolType": "Steganalysis", "uco-tool:version": run.program}
        tool = self._node("uco-tool:AnalyticTool", run.program, program)
        provenance = self._node("case-investigation:ProvenanceRecord", run.id, {"uco-core:object": _links(results)})
        action = {
            "uco-core:name": "steganalysis",
            "uco-action:instrument": _links([tool]),
            "uco-action:startTime": _typed("dateTime", run.started),
            "uco-action:endTime": _typed("dateTime", run.finished),
            "uco-action:object": _links(files),
            "uco-action:result": _links([provenance, *results]),
        }
        return [self._node("case-investigation:InvestigativeAction", run.id, action), tool, provenance]

    def nodes(self) -> list[Node]:
        record, overview = self._record, self._record.overview
        files = [(row, self._file(row)) for row in record.files]
        results = [self._verdict(row) for row in overview.rows]
        results += [self._remark("status", file, summary(row), row.result.status, record.run.id) for row, file in files]
        observed, analysed = [file for _, file in files], [file for row, file in files if not row.awaiting]
        parts = [*self._analysis(analysed, results), *self._people.values(), *observed, *results]
        parts += [node for row, file in files for node in self._beside_file(row, file)]
        parts += [
            self._remark("examiner's note", self._people[row.user.id], row.user.notes, row.user.tags)
            for row in overview.rows
            if row.user.notes or row.user.tags
        ]
        about = {
            "uco-core:name": record.name,
            "uco-core:description": overview.details["description"],
            "uco-core:tag": "practice case" if overview.practice else None,
            "uco-core:object": _links(parts),
        }
        case = self._node("case-investigation:Investigation", "", about)
        remarks = {"verification": record.verification, "examiner's conclusion": record.conclusion}
        return [case, *(self._remark(name, case, text, "") for name, text in remarks.items() if text), *parts]


def as_json_ld(record: CaseRecord) -> bytes:
    return (json.dumps({"@context": _CONTEXT, "@graph": _Graph(record).nodes()}) + "\n").encode()
