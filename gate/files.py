"""Replaces a file so that a reader, or a crash, finds either the old content or the new."""

import os
import stat

from gate.errors import GateError


def write_atomic(path: str | os.PathLike[str], text: str | bytes, *, mode: int = 0o666) -> None:
    """Write `text` as it is, through any symlink. An existing file keeps its mode and owner.

    `mode`, less the umask, is for a new file.
    """
    target = os.path.realpath(path)
    folder, name = os.path.split(target)
    temporary = os.path.join(folder, f".{name}.{os.urandom(6).hex()}")
    try:
        os.makedirs(folder, exist_ok=True)
        old = os.stat(target) if os.path.exists(target) else None
        # A rename needs only the folder's permission, so it would get round a read-only file.
        if old and not os.access(target, os.W_OK):
            raise GateError(f"{path}: cannot be written: the file is read-only.")
        descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if old else mode)
        with open(descriptor, "wb") as file:
            if old:
                os.fchown(descriptor, old.st_uid, old.st_gid)
                os.fchmod(descriptor, stat.S_IMODE(old.st_mode))
            file.write(text.encode() if isinstance(text, str) else text)
            file.flush()
            os.fsync(descriptor)
        os.replace(temporary, target)
    except OSError as error:
        raise GateError(f"{path}: cannot be written: {error.strerror}.") from None
    finally:
        if os.path.lexists(temporary):
            os.unlink(temporary)
