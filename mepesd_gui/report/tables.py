"""The ranking as JSON, CSV and text."""

import csv
import io
import json
import re
import unicodedata

from mepesd_gui.report.explanations import LOW_SCORE, NO_SCORE
from mepesd_gui.report.overview import Overview
from mepesd_gui.report.person import unsearched_text
from mepesd_gui.report.words import decimal, paragraph

_FORMULA_STARTS = ("=", "+", "-", "@")


def visible(text: str) -> str:
    """Control characters and direction overrides become escapes, so a name cannot rewrite what is around it."""
    if text.isascii() and text.isprintable():
        return text
    hidden = ("LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI")
    return "".join(
        each.encode("unicode_escape").decode()
        if unicodedata.category(each) in ("Cc", "Cs", "Zl", "Zp") or unicodedata.bidirectional(each) in hidden
        else each
        for each in text
    )


def visible_lines(text: str) -> str:
    """The same, for text that keeps its line breaks and tabs."""
    if text.isascii() and text.isprintable():
        return text
    return re.sub(r"\r\n|([^\t\n -~])", lambda found: visible(found[1]) if found[1] else found[0], text)


def as_json(overview: Overview) -> str:
    users = [
        {
            "name": row.user.name,
            "rank": row.rank,
            "score": row.score,
            "verdict": row.result.verdict,
            "shown_as": row.standing.lower(),
            "grounds": row.grounds,
            "checks": row.result.checks,
            "carriers": row.result.carriers,
            "confirmed": row.result.confirmed,
            "suspected": row.result.suspected,
            "named_files": row.result.named,
            "unsearched": row.result.unsearched,
            "awaiting": row.result.awaiting,
            "other_files": row.uncovered.other_files,
            "unopened": row.uncovered.unopened,
            "image_files": row.image_files,
            "images": row.result.images,
            "reason": row.result.reason or None,
            "family": row.result.family or None,
            "would_have_caught": row.result.caught,
            "would_have_caught_in_every_image": {name: vars(each) for name, each in row.result.in_every_image.items()},
            "would_have_caught_in_one_image": {name: vars(each) for name, each in row.result.in_one_image.items()},
            "saved_twice": row.result.saved_twice,
            "examined": None if row.examined is None else round(row.examined, 4),
            "tags": row.user.tags,
            "notes": row.user.notes,
        }
        for row in overview.rows
    ]
    files = {
        "found": overview.found,
        "opened": overview.opened,
        "analysed": overview.analysed,
        "awaiting": overview.pending,
        "confirmed": overview.confirmed,
        "suspected": overview.suspected,
        "unsearched": overview.unsearched,
        "skipped": [{"path": path, "reason": reason} for path, reason in overview.skipped],
        "trailing_data": [{"path": path, "data": what} for path, what in overview.trailers],
    }
    about = {
        "detector": overview.detector,
        "ranking": overview.ranking,
        "domain": overview.scope.domain or None,
        "backbone": overview.scope.backbone or None,
        "threshold": overview.threshold,
        "practice": overview.practice,
        "analysis": overview.state,
        "summary": overview.sentence,
    }
    return json.dumps({**about, "users": users, "files": files}, indent=1) + "\n"


def cell(text: str) -> str:
    """A spreadsheet would run text that starts like a formula, and a terminal would obey its escapes."""
    text = visible_lines(text)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) or text.startswith(("\t", "\r", "\n")) else text


def as_csv(overview: Overview) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    columns = ["rank", "name", "verdict", "score", "images", "would_have_caught", "family", "reason", "tags", "notes"]
    writer.writerow([*columns, "checks", "carriers", "unsearched", "detector", "ranking", "awaiting"])
    for row in overview.rows:
        caught = "; ".join(f"{family}: {amount}" for family, amount in row.caught_lines)
        result, user = row.result, row.user
        writer.writerow(
            [
                row.rank,
                cell(user.name),
                result.verdict,
                row.score,
                result.images,
                caught,
                result.family,
                cell(result.reason),
                cell(user.tags),
                cell(user.notes),
                result.checks,
                result.carriers,
                result.unsearched,
                overview.detector,
                overview.ranking,
                result.awaiting,
            ]
        )
    return text.getvalue()


def as_text(overview: Overview) -> str:
    width = max(len(each) for each in ["verdict", *(row.standing for row in overview.rows)])
    heading = f"{'rank':>5}  {'score':>8}  {'verdict':<{width}}  {'checks':<10}  confirmed  suspected  image files"
    lines = [overview.sentence, "", f"{heading}  person"]
    for row in overview.rows:
        result = row.result
        lines.append(
            f"{row.rank or '-':>5}  {decimal(row.shown_score, 2):>8}  {row.standing.lower():<{width}}  "
            f"{row.checks_word.lower() or '-':<10}  {result.confirmed:>9}  {result.suspected:>9}  "
            f"{row.image_files:>11}  {row.user.name}"
        )
    notes = [f"{row.user.name}: {row.verdict_text}" for row in overview.leads]
    notes.append(overview.detectable_text)
    if overview.unsearched:
        notes.append(paragraph(unsearched_text(overview.unsearched), "`mepesd analyse --deep` searches them all."))
    if overview.threshold is not None:
        notes.append(f"The threshold is {overview.threshold:.2f}. Someone is always first, so rank accuses nobody.")
        scores = [row.shown_score for row in overview.rows]
        notes.append(paragraph(LOW_SCORE * any(each and each < 0 for each in scores), NO_SCORE * (None in scores)))
    lines += [line for note in notes if note for line in ("", note)]
    return "\n".join(map(visible, lines)) + "\n"
