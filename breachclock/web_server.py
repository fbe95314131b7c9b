"""Gunicorn's configuration."""

import gc
from contextlib import suppress
from typing import Any

from django.db import DatabaseError, connection
from django.urls import reverse
from gunicorn import glogging

from breachclock import logs


class Logger(glogging.Logger):  # type: ignore[misc]
    """Gunicorn's own lines quote the path of a request that fails."""

    def setup(self, cfg: Any) -> None:
        super().setup(cfg)
        for handler in self.error_log.handlers:
            handler.setFormatter(logs.formatter())
        # Past gunicorn's wrappers, so that a line's source is the code that worded it.
        for level in ("critical", "error", "warning", "exception"):
            setattr(self, level, getattr(self.error_log, level))


logger_class, loglevel = Logger, "warning"
workers, threads = 2, 4
timeout, graceful_timeout = 120, 5
# Gunicorn would believe forwarded headers from this machine. BREACHCLOCK_PROXIES decides that.
forwarded_allow_ips = ""
preload_app = True


def pre_fork(server: object, worker: object) -> None:
    """Load every view once, in memory that the workers share and that the collector never walks again."""
    reverse("today")
    connection.close()
    gc.freeze()
    gc.set_threshold(20_000)


def post_fork(server: object, worker: object) -> None:
    """An upgrade knows by its connection that a process is still running."""
    with suppress(DatabaseError):
        connection.ensure_connection()
