"""Turns every error into JSON that gives the cause and the remedy."""

import errno
import sqlite3
from collections.abc import Mapping

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from docseam.errors import CheckFailed, DocseamError, InputRefused, UsageError
from docseam.mailroom.store import Conflict, Missing

STATUS = {Missing: 404, Conflict: 409, InputRefused: 422, UsageError: 422, CheckFailed: 422}


def problem(status: int, error: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    """Return an error as JSON."""
    return JSONResponse({"status": "error", "error": error}, status, headers)


def explain_errors(app: FastAPI) -> None:
    for kind in (DocseamError, HTTPException, RequestValidationError, OSError, sqlite3.OperationalError, Exception):
        app.add_exception_handler(kind, _explain)


async def _explain(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return problem(error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):  # without the input, which may be a password
        return problem(422, "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5]))
    if isinstance(error, DocseamError):
        return problem(next((code for kind, code in STATUS.items() if isinstance(error, kind)), 500), str(error))
    if isinstance(error, OSError | sqlite3.OperationalError):
        full = getattr(error, "errno", 0) in (errno.ENOSPC, errno.EDQUOT) or "disk is full" in str(error)
        return problem(507 if full else 500, f"the server could not use its files ({error}): check its disk")
    return problem(500, "the server failed unexpectedly: see its log")
