"""Files that are written whole or not at all."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def whole_file(path: Path, *, replace: bool) -> Iterator[BinaryIO]:
    """A hidden file that takes the path's place once it is written and on the disk.

    A link is followed, and a file that is replaced hands on its permissions and its owner.
    """
    old = existing_file(path)
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name:.40}.{os.urandom(4).hex()}.partial")
    try:
        partial.touch(0o600 if old else 0o666, exist_ok=False)
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if old:
            _inherit(partial, old)
        if not replace:
            path.touch(exist_ok=False)  # another may have taken the name meanwhile
        partial.replace(path)
    finally:
        if partial.exists():
            partial.unlink()


def existing_file(path: Path) -> os.stat_result | None:
    """The status of the file that `whole_file` would replace. Anything else there is refused."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "it is a folder, a device or a pipe. Name a file", str(path))
    return status


def _inherit(path: Path, old: os.stat_result) -> None:
    if hasattr(os, "chown"):
        with suppress(OSError):  # a member may set the group, but only root the owner
            os.chown(path, -1, old.st_gid)
            os.chown(path, old.st_uid, -1)
    path.chmod(stat.S_IMODE(old.st_mode))
