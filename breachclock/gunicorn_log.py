from typing import Any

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
