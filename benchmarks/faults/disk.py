"""A disk that can be filled without harm: a small tmpfs."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

SIZE = "512m"


@contextmanager
def made_small(folder: Path) -> Iterator[None]:
    """The folder stays an ordinary one where mounting is not allowed."""
    if shutil.which("mount"):
        subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={SIZE}", "tmpfs", folder], capture_output=True)
    try:
        yield
    finally:
        if folder.is_mount():
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(folder: Path, *, but_for: int) -> Iterator[None]:
    assert folder.is_mount(), "Only a disk of the trial's own may be filled."
    with (ballast := folder / "ballast").open("wb") as file:
        # A database server may take some of the room meanwhile.
        while (excess := shutil.disk_usage(folder).free - but_for) > 0:
            with suppress(OSError):
                os.posix_fallocate(file.fileno(), ballast.stat().st_size, excess)
    try:
        yield
    finally:
        ballast.unlink()
