import io
import socket

import pytest
from pypdf import PdfReader

from core import files, pdf
from core.errors import Refused


def test_the_renderer_fetches_no_url_and_no_local_file(pango, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("secret")
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}"
        content = pdf.from_html(
            f'<link rel="attachment" href="{secret.as_uri()}"><link rel="stylesheet" href="{address}/a.css">'
            f'<img src="{address}/a.png"><p>Hello</p>'
        )
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert not PdfReader(io.BytesIO(content)).attachments


def test_a_stored_file_that_was_changed_is_not_served(settings):
    digest = files.store(b"as issued")
    assert files.read(digest) == b"as issued"

    (settings.DATA_DIR / "files" / digest[:2] / digest).write_bytes(b"altered")
    with pytest.raises(Refused, match="was changed"):
        files.read(digest)
