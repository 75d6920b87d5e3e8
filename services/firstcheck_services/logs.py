"""Structured logs: one JSON object a line, on stderr."""

import json
import logging
from datetime import UTC, datetime

from firstcheck_services.terminal import plain_json

_LOGGER = logging.getLogger("firstcheck")


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "pid": record.process,
            "event": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return plain_json(json.dumps(line, ensure_ascii=False))


def start_logging() -> None:
    """For a process of our own. Inside another program, that program decides."""
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(handlers=[handler], force=True)
    _LOGGER.setLevel(logging.INFO)


def info(event: str, **fields: object) -> None:
    _LOGGER.info(event, extra={"fields": fields})


def failure(event: str, error: BaseException, expected: bool = True, **fields: object) -> None:
    """An unexpected failure comes with its traceback."""
    extra = {"fields": {"error": str(error), **fields}}
    _LOGGER.error(event, exc_info=None if expected else error, extra=extra)
