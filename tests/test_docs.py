"""The manual's links, keys and menus are those that exist."""

import re
from pathlib import Path

from PySide6.QtGui import QKeySequence

from photosite.ui.widgets.actions import plain_text

ROOT = Path(__file__).parents[1]
PAGES = {
    page: page.read_text(encoding="utf-8")
    for pattern in ("*.md", "docs/**/*.md", "models/*.md")
    for page in ROOT.glob(pattern)
}


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", PAGES[page], re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere_and_every_page_and_picture_has_one():
    reached = set()
    for page, text in PAGES.items():
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            reached.add(target := (page.parent / path).resolve() if path else page)
            assert target.exists(), f"{page.name} links to {path}"
            assert not anchor or anchor in anchors_in(target), f"{page.name} links to {path}#{anchor}"
    assert {*ROOT.glob("docs/*.md"), *ROOT.glob("docs/images/*.jpg")} <= reached


def test_the_page_of_keys_has_the_windows_keys(editor):
    listed = {QKeySequence(key).toString() for key in re.findall(r"`(.+?)`", PAGES[ROOT / "docs/keys.md"])}
    listed |= {"?", "2", "3", "4"}  # These stand in its prose, and in "1 to 5".
    of_actions = [{key.toString() for key in action.shortcuts()} for action in editor.window.actions()]
    assert listed - set().union(*of_actions) == set()
    assert [keys for keys in of_actions if keys and not keys & listed] == []


def test_the_menus_that_the_manual_names_are_there(editor):
    ways = {way for text in PAGES.values() for way in re.findall(r"\*\*([^*]+ ▸ [^*]+)\*\*", text)}
    assert ways
    for way in ways:
        menu = editor.window.header.menus
        for name in " ".join(way.split()).split(" ▸ "):
            entries = {plain_text(action): action for action in menu.actions()}
            assert name in entries, way
            if menu := entries[name].menu():
                menu.aboutToShow.emit()
