"""The German catalogue. After changing words on a page, see docs/architecture.md for how to bring it up to date."""

import os
import re
import shutil
import subprocess
from collections import Counter

import pytest
from babel.messages.mofile import read_mo
from babel.messages.pofile import read_po
from django.core.management import call_command
from django.urls import reverse

from tests.installation import ROOT

pytestmark = pytest.mark.any_database

CATALOGUE = "locale/de/LC_MESSAGES/django.po"
GERMAN = ROOT / "annotator" / CATALOGUE
PLACEHOLDER = re.compile(r"%\(\w+\)[sd]|%|\{\w+\}|</?\w[^>]*>")


@pytest.fixture
def gettext_programs():
    if not all(map(shutil.which, ["xgettext", "msguniq", "msgmerge", "msgattrib", "msgfmt"])):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("this test needs the GNU gettext programs on PATH")


def forms(text):
    """Singular and plural, or the one form of a message that counts nothing."""
    return (text,) if isinstance(text, str) else tuple(text)


def messages(path, read=read_po):
    with path.open("rb") as file:
        return [message for message in read(file) if message.id]


def sources(path):
    return {(message.context, forms(message.id)) for message in messages(path)}


def test_the_catalogue_holds_exactly_the_strings_of_the_source(gettext_programs, tmp_path, monkeypatch):
    copy = tmp_path / "annotator"
    shutil.copytree(ROOT / "annotator", copy, ignore=shutil.ignore_patterns("locale", "static", "__pycache__"))
    (copy / "locale").mkdir()
    monkeypatch.chdir(copy)
    call_command("makemessages", locale=["de"], verbosity=0)
    marked, held = sources(copy / CATALOGUE), sources(GERMAN)
    assert not marked - held, "these need a translation"
    assert not held - marked, "these are no longer used"


def test_no_translation_is_empty_or_fuzzy():
    assert [each.id for each in messages(GERMAN) if each.fuzzy or not all(map(str.strip, forms(each.string)))] == []


def test_translations_keep_placeholders_percent_signs_and_tags():
    differing = [
        (source, german)
        for message in messages(GERMAN)
        for source, german in zip(forms(message.id), forms(message.string), strict=True)
        if Counter(PLACEHOLDER.findall(source)) != Counter(PLACEHOLDER.findall(german))
    ]
    assert differing == []


def test_the_compiled_catalogue_is_up_to_date(gettext_programs, tmp_path):
    fresh = tmp_path / "django.mo"
    subprocess.run(["msgfmt", "--check-format", "-o", fresh, GERMAN], check=True)  # as compilemessages does
    wanted, committed = (
        {(message.context, forms(message.id)): forms(message.string) for message in messages(path, read_mo)}
        for path in (fresh, GERMAN.with_suffix(".mo"))
    )
    assert committed == wanted


def test_a_user_who_chose_german_gets_it_in_every_browser(lead, ann, client_of):
    overview = reverse("overview", args=[lead.study_id])
    client_of(lead).post(reverse("language"), {"language": "de"})

    german, english = client_of(lead).get(overview).text, client_of(ann).get(overview).text
    assert '<html lang="de"' in german
    assert "Der nächste Schritt" in german
    assert "The next step" not in german
    assert "The next step" in english
