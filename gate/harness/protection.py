"""Hands the config, the filter and their folders to root, so that an agent cannot edit them, and back."""

import os
import pwd
import stat
import time
from pathlib import Path

from gate.config.load import config_path, load_config
from gate.errors import GateError
from gate.harness.projects import record_path
from gate.intercept.hook import filter_script
from gate.intercept.standby import client as standby


def protect() -> list[Path]:
    user = _become_user("protect")
    if not os.path.exists(config_path()):
        raise GateError(f"{config_path()}: there is no config to protect. Run 'gate init' first.")
    paths = _paths()
    load_config()  # a broken config could not be mended afterwards
    if os.path.exists(filter_script.filter_path()):
        # The hook cannot refresh a filter that belongs to root, so it has to be in step now.
        if time.time() - os.stat(config_path()).st_mtime < filter_script.SETTLE_SECONDS:
            time.sleep(filter_script.SETTLE_SECONDS)
        filter_script.build(filter_script.filter_path())
    standby.stop_all(filter_script.filter_path())
    for path in paths:
        # The user now reads through the group. Others gain nothing: the config may hold a salt.
        mode = stat.S_IMODE(path.stat().st_mode)
        os.chown(path, 0, user.st_gid, follow_symlinks=False)
        path.chmod((mode | (0o050 if path.is_dir() else 0o040)) & 0o755)
    return paths


def unprotect() -> list[Path]:
    user = _become_user("unprotect")
    paths = _paths()
    for path in paths:
        os.chown(path, user.st_uid, user.st_gid, follow_symlinks=False)
    return paths


def refuse_if_protected() -> None:
    folder = Path(filter_script.filter_path()).parent
    if folder.exists() and not os.access(folder, os.W_OK):
        raise GateError(f"{folder}: is protected. Run 'sudo gate unprotect' first.")


def _become_user(command: str) -> os.stat_result:
    """Point HOME at the person who called sudo. The result tells who owns that folder."""
    if os.geteuid() != 0:
        raise GateError(f"only root can do this. Run: sudo {filter_script.gate_command()[0]} {command}")
    if "SUDO_UID" in os.environ and Path.home().stat().st_uid == 0:
        os.environ["HOME"] = pwd.getpwuid(int(os.environ["SUDO_UID"])).pw_dir
    return Path.home().stat()


def _paths() -> list[Path]:
    files = {Path(config_path()).absolute(), Path(filter_script.filter_path()), record_path()}
    folders = {file.parent for file in files if file.parent.exists()}
    for path in files | folders:
        if path.is_symlink():
            raise GateError(f"{path}: is a link, and gate does not change owners through one.")
    for folder in folders:
        if folder != record_path().parent and not set(folder.iterdir()) <= files:
            raise GateError(f"{folder}: holds other files too. Give the config a folder of its own.")
    return sorted(path for path in files | folders if path.exists())
