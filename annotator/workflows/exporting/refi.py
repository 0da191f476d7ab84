"""A REFI-QDA project (.qdpx): a text per session, with the final labels as codings."""

import re
import zipfile
from itertools import groupby
from typing import IO
from xml.etree.ElementTree import Element, SubElement

from django.utils.translation import gettext as _

from annotator.codebooks import qdc
from annotator.errors import Refusal
from annotator.jobs.progress import Progress
from annotator.workflows.exporting.segments import SegmentTable
from annotator.workflows.exporting.table import Form, Scope

NAMESPACE = "urn:QDA-XML:project:1.0"
# Programs differ on whether these count as one position or two, which would shift every later coding.
AMBIGUOUS = re.compile("[\U00010000-\U0010ffff]")


def write(target: IO[bytes], scope: Scope, progress: Progress) -> None:
    if scope.form == Form.SHAREABLE:
        raise Refusal(_("A REFI-QDA project is made of the text, so it has no form without it."))
    table, study = SegmentTable(scope), scope.study.created.isoformat()
    user = qdc.guid(study, "user")
    project = Element("Project", xmlns=NAMESPACE, name=scope.study.name, origin="CodeAloud", creatingUserGUID=user)
    SubElement(SubElement(project, "Users"), "User", guid=user, name="CodeAloud")
    if scope.book.codes:
        SubElement(project, "CodeBook").append(qdc.codes_element(scope.book))
    sources = Element("Sources")
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        rows = (dict(zip(table.header, row, strict=True)) for row in table.rows(progress))
        for session, segments in groupby(rows, lambda row: str(row["session"])):
            guid, lines, position = qdc.guid(study, "session", session), [], 0
            source = SubElement(sources, "TextSource", guid=guid, name=session, plainTextPath=f"internal://{guid}.txt")
            for row in segments:
                speaker, text = _plain(f"{row['speaker']}: " if row["speaker"] else ""), _plain(str(row["text"]) or "…")
                start, position = position + len(speaker), position + len(speaker) + len(text) + 1
                lines.append(f"{speaker}{text}\n")
                if codes := [code for code in scope.book.codes if row[code.name]]:
                    place = {"name": str(row["id"]), "startPosition": str(start), "endPosition": str(position - 1)}
                    selection = SubElement(source, "PlainTextSelection", place, guid=qdc.guid(guid, start))
                    for code in codes:
                        coding = SubElement(selection, "Coding", guid=qdc.guid(guid, start, code.id), creatingUser=user)
                        SubElement(coding, "CodeRef", targetGUID=qdc.guid(study, "code", code.id))
            archive.writestr(f"sources/{guid}.txt", "".join(lines))
        if len(sources):
            project.append(sources)
        archive.writestr("project.qde", qdc.to_bytes(project))


def _plain(text: str) -> str:
    return AMBIGUOUS.sub(lambda found: f"[U+{ord(found[0]):X}]", qdc.NOT_IN_XML.sub(" ", text).replace("\r", " "))
