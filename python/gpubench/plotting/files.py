"""Writing pictures and pages."""

import os
from pathlib import Path

FORMATS = (".png", ".svg", ".pdf", ".html")


def write_whole(path: Path, data: bytes) -> None:
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(data)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
