"""The short form of each fault trial. With DATABASE_URL they start a PostgreSQL of their own, to crash it."""

import os
import subprocess
import sys

import pytest

# A figure that each must reach, so that a trial which did nothing does not pass.
TRIALS = {
    "storm": "reminders 60 lost 0",
    "load": "reminders 20 lost 0",
    "editing": "people 20 server errors 0",
    "interruptions": "uploads out of room 1",
    "limits": "not refused for their limit 0",
}


@pytest.fixture(scope="module")
def running(request, tmp_path_factory):
    """The trials that were selected, side by side: each spends much of its time waiting."""
    database = "postgresql" if os.environ.get("DATABASE_URL") else "sqlite"
    command = [sys.executable, "-m", "benchmarks.faults", "--short", "--no-mount", f"--database={database}"]
    folder, processes = tmp_path_factory.mktemp("faults"), {}
    for name in (one.callspec.params["name"] for one in request.session.items if one.path == request.path):
        with (folder / name).open("w") as log:
            process = subprocess.Popen([*command, name], cwd=request.config.rootpath, stdout=log, stderr=log)
        processes[name] = (process, folder / name)
    yield processes
    for process, _log in processes.values():
        process.terminate()
        process.wait()


@pytest.mark.parametrize("name", TRIALS)
def test_the_short_trial_passes(running, name):
    process, log = running[name]
    assert process.wait() == 0, log.read_text()
    assert TRIALS[name] in " ".join(log.read_text().split())
