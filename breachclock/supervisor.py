"""Keep a few child processes running until told to stop."""

import contextlib
import ctypes
import logging
import os
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from typing import NoReturn

logger = logging.getLogger(__name__)

RESTART_PAUSE_SECONDS = 2
STOP_GRACE_SECONDS = 10
PR_SET_PDEATHSIG = 1


@dataclass
class Service:
    name: str
    command: tuple[str, ...]
    shared_files: tuple[int, ...] = ()
    process: subprocess.Popen[bytes] | None = None
    start_after: float = 0

    def start(self, environment: dict[str, str]) -> None:
        self.process = subprocess.Popen(
            self.command,
            env=environment,
            stdin=subprocess.DEVNULL,
            # The log is standard error. Celery prints its farewell here.
            stdout=subprocess.DEVNULL,
            pass_fds=self.shared_files,
            start_new_session=True,
            preexec_fn=stop_with_parent,
        )

    def take_over(self, environment: dict[str, str]) -> NoReturn:
        """Become the service, for a supervisor such as systemd to signal and restart."""
        for descriptor in self.shared_files:
            os.set_inheritable(descriptor, True)
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        os.execve(self.command[0], self.command, environment)

    def kill(self) -> None:
        """End the process and whatever it started."""
        if self.process:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None


def stop_with_parent() -> None:
    """Have Linux stop this child even when the launcher is killed outright."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)


class Supervisor:
    def __init__(self, services: list[Service], environment: dict[str, str]) -> None:
        self.services = services
        self.environment = environment
        self.stopping = False

    def run(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, self.request_stop)
        try:
            while not self.stopping:
                for service in self.services:
                    self.keep_running(service)
                time.sleep(0.2)
        finally:
            self.stop_all()

    def request_stop(self, *_: object) -> None:
        self.stopping = True

    def keep_running(self, service: Service) -> None:
        if service.process is None:
            if time.monotonic() >= service.start_after:
                service.start(self.environment)
        elif (status := service.process.poll()) is not None:
            fields = {"process": service.name, "status": status}
            logger.warning("A process ended. Starting it again.", extra={"fields": fields})
            service.kill()
            service.start_after = time.monotonic() + RESTART_PAUSE_SECONDS

    def stop_all(self) -> None:
        running = [service.process for service in self.services if service.process]
        for process in running:
            process.terminate()
        logger.info("Stopping.")
        give_up_at = time.monotonic() + STOP_GRACE_SECONDS
        for process in running:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(timeout=max(0, give_up_at - time.monotonic()))
        for service in self.services:
            service.kill()
