"""The one PDF renderer. Without Pango, the same document is offered as HTML to print."""

import base64
import contextlib
import functools
import io
import threading
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.template.loader import render_to_string

PDF = "application/pdf"
HTML = "text/html"
INSTALL_ADVICE = (
    "PDFs need Pango, which is not installed, so reports are offered as HTML to print. To install it, run\n"
    "  sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fonts-dejavu-core\n"
    "on Debian or Ubuntu, or `brew install pango` on macOS, and restart Breachclock."
)
# Pango's font maps are not safe to share between threads.
_one_at_a_time = threading.Lock()


@dataclass(frozen=True)
class Document:
    content: bytes
    media_type: str

    @property
    def extension(self) -> str:
        return "pdf" if self.media_type == PDF else "html"


@functools.cache
def is_available() -> bool:
    try:
        # WeasyPrint is slow to import, and prints advice of its own when it fails.
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            import weasyprint  # noqa: F401
    except OSError:
        return False
    return True


def problem() -> str | None:
    """Make a small PDF now, so that nobody finds out in the 71st hour."""
    if not is_available():
        return INSTALL_ADVICE
    try:
        from_html("<p>Breachclock</p>")
    except Exception as error:
        return f"PDFs cannot be made here ({error}). Check that Pango, Fontconfig and a font are installed."
    return None


def render(template: str, context: dict[str, Any]) -> Document:
    page = printable(template, context)
    return Document(from_html(page.content.decode()), PDF) if is_available() else page


def printable(template: str, context: dict[str, Any]) -> Document:
    """One file with its fonts and styles inside, so that it needs nothing else, now or in ten years."""
    return Document(render_to_string(template, {**context, "fonts": _fonts()}).encode(), HTML)


def from_html(html: str) -> bytes:
    from weasyprint import HTML
    from weasyprint.text.fonts import FontConfiguration
    from weasyprint.urls import URLFetcher

    # The default fetcher would request URLs and embed local files.
    page = HTML(string=html, url_fetcher=URLFetcher(allowed_protocols={"data"}))
    with _one_at_a_time:
        content: bytes = page.write_pdf(font_config=FontConfiguration())
    return content


@functools.cache
def _fonts() -> dict[int, str]:
    folder = settings.ASSETS_DIR / "static" / "vendor" / "source-serif"
    files = {400: "SourceSerif4-Regular.ttf", 600: "SourceSerif4-Semibold.ttf"}
    return {weight: base64.b64encode((folder / name).read_bytes()).decode() for weight, name in files.items()}
