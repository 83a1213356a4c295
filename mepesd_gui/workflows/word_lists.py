"""The lists of a case's own words that are tried on a locked file."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import PurePosixPath
from typing import NamedTuple

from mepesd_gui.case.store import Case
from mepesd_gui.checks.keys import SEED_OF
from mepesd_gui.checks.running import check_pass
from mepesd_gui.evidence.reading import read_place
from mepesd_gui.evidence.words import MAIL, TRANSCRIPTS, likely_words, text_of
from mepesd_gui.records.arrays import stable_number
from mepesd_gui.records.errors import EvidenceUnavailable, UnusableImage
from mepesd_gui.records.evidence import EvidenceFile, Place, printable
from mepesd_gui.records.keys import Seed
from mepesd_gui.records.messages import ChatLine
from mepesd_gui.workflows.passes import Passes

MOST_CHARACTERS = 5_000_000  # that one list is drawn from
MOST_DOCUMENTS, MOST_DOCUMENT_BYTES = 2000, 64 << 20
_MOST_COPIES = 20  # of a file, whose conversations count as near it
_A_NAME = "the name of a file in the case"  # to say which would give the passphrase away

Text = tuple[str, str]  # and where it came from


class _Document(NamedTuple):
    place: Place
    name: str
    origin: str
    version: object  # changes with its content


def stamp_of(*parts: object) -> str:
    return f"{stable_number(check_pass(False, ()).suite, *parts):x}"


class WordList:
    """Its stamp is known at once. Its words are gathered only if a file has still to be tried with them."""

    def __init__(self, name: str, inputs: Iterable[object], gather: Callable[[], Mapping[str, str]]) -> None:
        self.name, self._gather = name, gather
        self.stamp = stamp_of(name, *inputs)  # it changes if some of the evidence turns out to be unreadable
        self._by_seed: dict[str, dict[int, list[str]]] = {}

    @cached_property
    def origins(self) -> Mapping[str, str]:
        return self._gather()

    @cached_property
    def _words(self) -> list[str]:
        return list(self.origins)

    def words(self, seed: Seed | None) -> Sequence[str]:
        """Where a file's seed is known, only the words that give that seed."""
        if seed is None:
            return self._words
        if seed.search not in self._by_seed:
            self._by_seed[seed.search] = defaultdict(list)
            for word in self._words:
                self._by_seed[seed.search][SEED_OF[seed.search](word)].append(word)
        return self._by_seed[seed.search].get(seed.number, [])


def _limited(texts: Iterable[Text]) -> Iterator[Text]:
    room = MOST_CHARACTERS
    for text, origin in texts:
        yield text[:room], origin
        if (room := room - len(text)) <= 0:
            return


def _of_texts(name: str, texts: Iterable[Text], with_phrases: bool = False) -> WordList:
    kept = list(_limited(texts))
    return WordList(name, (text for text, _ in kept), partial(likely_words, kept, with_phrases))


def _said(line: ChatLine, chat: str) -> Text:
    where = (line.sender and f"by {line.sender}", chat and f"in “{chat}”", line.sent and f"at {line.sent}")
    return line.text, " ".join(filter(None, ("a message", *where)))


def _name_text(path: str) -> str:
    return "\n".join((*path.split("/"), PurePosixPath(path).stem))


def _whole(place: Place, name: str, version: object) -> _Document:
    return _Document(place, name, f"the text of “{name}”", version)


def _mail_around(file: EvidenceFile) -> Iterator[_Document]:
    """The message that a file was attached to, which is no file of the case if it lies in a mailbox."""
    for place in file.place.containers:
        name = place.steps[-1][1] if place.member else printable(place.file.name)
        if name.lower().endswith(MAIL) and not name.lower().endswith(".mbox"):
            yield _Document(place, name, f"the mail that brought “{file.path}”", file.sha256)


class WordLists:
    def __init__(self, passes: Passes) -> None:
        self._passes = passes
        self._case: Case = passes.case

    def _of_documents(self, name: str, documents: Sequence[_Document]) -> WordList:
        def texts() -> Iterator[Text]:
            for done, each in enumerate(documents):
                self._passes.monitor.report("Reading the case's words", done, len(documents))
                try:
                    text = self._passes.workers.call(text_of, read_place(each.place), each.name, MOST_CHARACTERS)
                    yield text, each.origin
                except EvidenceUnavailable:
                    made.stamp = stamp_of(made.stamp, "without", each.version)
                except UnusableImage:
                    continue

        made = WordList(name, (each.version for each in documents), lambda: likely_words(_limited(texts())))
        return made

    def near(self, sha256: str) -> list[WordList]:
        """What was said with one file and around it, and the mail that brought it."""
        copies = [each for each in self._case.copies(sha256) if each.excluded is None][:_MOST_COPIES]
        texts: list[Text] = []
        for file in copies:
            said, sending = self._case.messages.of(file.id), file.message
            lines = (ChatLine(sending.sender, sending.sent, said.caption), *said.nearest)
            texts += [*(_said(line, sending.chat) for line in lines), (_name_text(file.path), _A_NAME)]
        mail = [each for file in copies for each in _mail_around(file)]
        return [_of_texts("near", texts, True), self._of_documents("its mail", mail)]

    def recovered(self, paths: Mapping[str, str]) -> WordList:
        """`paths` has the files that count, by hash."""
        texts = ((text, paths.get(sha256)) for sha256, text in self._case.checks.recovered_texts())
        return _of_texts("recovered", ((text, f"the message hidden in “{path}”") for text, path in texts if path))

    @cached_property
    def shared(self) -> list[WordList]:
        """What was said around any file, then whole transcripts, mail and notes, and last the names of files."""
        names, talk, notes, mailboxes = [], [], [], dict[Place, None]()
        for file in (each for each in self._case.files() if each.excluded is None):
            names.append((_name_text(file.path), _A_NAME))
            if file.place.member and file.place.file.suffix.lower() == ".mbox":
                mailboxes[file.place.containers[0]] = None
            if file.sha256 and not file.format and file.size <= MOST_DOCUMENT_BYTES:
                document, path = _whole(file.place, file.path, file.sha256), file.path.lower()
                if path.endswith(MAIL) or (file.user_id is None and path.endswith((".txt", *TRANSCRIPTS))):
                    talk.append(document)
                elif path.endswith(".txt"):
                    notes.append(document)
        for place in mailboxes:
            with suppress(OSError):
                if (size := place.file.stat().st_size) <= MOST_DOCUMENT_BYTES:
                    talk.append(_whole(place, printable(place.file.name), (place.file.name, size)))
        documents = list({each.version: each for each in (*talk, *notes)}.values())[:MOST_DOCUMENTS]
        return [
            _of_texts("said", (_said(line, chat) for line, chat in self._case.messages.lines())),
            self._of_documents("documents", documents),
            _of_texts("names", names),
        ]
