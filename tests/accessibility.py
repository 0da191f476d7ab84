"""axe-core's WCAG 2.2 AA rules, run on the page that a browser shows."""

from axe_playwright_python.sync_playwright import Axe

OPTIONS = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"], "resultTypes": ["violations"]}


def assert_accessible(page):
    """In light and in dark."""
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        results = Axe().run(page, options=OPTIONS)
        assert not results.violations_count, f"{page.url}, {scheme}: {results.generate_report()}"
