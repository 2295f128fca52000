"""A harness's settings file, JSON or TOML, read and edited by key path."""

import json
import re
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from gate.errors import GateError
from gate.files import write_atomic
from gate.harness import jsonc
from gate.harness.jsonc import Keys

BOM = "\ufeff"


class Settings:
    """A missing or empty file holds nothing. One that cannot be parsed is refused."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._is_toml = path.suffix == ".toml"
        self._on_disk = self._read()
        try:
            text = self._on_disk.decode()
        except UnicodeDecodeError:
            raise GateError(f"{path}: is not UTF-8 text. Save it as UTF-8.") from None
        self.bom = BOM if text.startswith(BOM) else ""
        text = text.removeprefix(BOM)
        if not self._is_toml and jsonc.is_blank(text):
            text += "{}\n" if text.endswith("\n") or not text else "\n{}\n"
        self._load(text)
        self._original = text

    @property
    def changed(self) -> bool:
        return self.text != self._original

    def get(self, *keys: str | int) -> Any:
        value: Any = self._data
        try:
            for key in keys:
                value = value[key]
        except (LookupError, TypeError):
            return None
        return value

    def put(self, keys: Keys, value: Any) -> None:
        """Set a key, and make the objects above it if they are missing."""
        if keys[1:] and self.get(*keys[:-1]) is None:
            return self.put(keys[:-1], {keys[-1]: value})
        parent = self._expect(keys[:-1], dict if isinstance(keys[-1], str) else list)
        if self._is_toml:
            document, table = self._toml(keys)
            table[keys[-1]] = value
            return self._load_toml(document)
        is_new = isinstance(parent, dict) and keys[-1] not in parent
        return self._load((jsonc.add if is_new else jsonc.replace)(self.text, keys, value))

    def insert(self, keys: Keys, at: int | None, value: Any) -> None:
        """Put an item into the list at `keys`; at its end if `at` is None."""
        if self.get(*keys) is None:
            return self.put(keys, [value])
        items = self._expect(keys, list)
        at = len(items) if at is None else at
        if self._is_toml:
            document, array = self._toml((*keys, at))
            array.insert(at, value)
            return self._load_toml(document)
        return self._load(jsonc.add(self.text, (*keys, at), value))

    def remove(self, keys: Keys) -> None:
        if self._is_toml:
            document, parent = self._toml(keys)
            del parent[keys[-1]]
            return self._load_toml(document)
        return self._load(jsonc.remove(self.text, keys))

    def save(self) -> None:
        if not self.changed:
            return
        if self._read() != self._on_disk:  # a running harness rewrites its own files
            raise GateError(f"{self.path}: has changed since gate read it, so it was left alone. Try again.")
        write_atomic(self.path, self.bom + self.text)
        self._on_disk = (self.bom + self.text).encode()

    def _read(self) -> bytes:
        return self.path.read_bytes() if self.path.exists() else b""

    def _expect(self, keys: Keys, kind: type) -> Any:
        if not isinstance(value := self.get(*keys), kind):
            place = f"'{'.'.join(map(str, keys))}'" if keys else "the file"
            raise GateError(f"{self.path}: {place} must be {'a list' if kind is list else 'an object'}.")
        return value

    def _load(self, text: str) -> None:
        try:
            self._data = tomlkit.parse(text).unwrap() if self._is_toml else jsonc.parse(text).value
        except (json.JSONDecodeError, TOMLKitError, RecursionError) as error:
            # The parser's own message may quote a secret from the file.
            line = getattr(error, "lineno", None) or getattr(error, "line", 1)
            kind = "TOML" if self._is_toml else "JSON"
            raise GateError(f"{self.path}:{line}: is not valid {kind}. Mend it, then try again.") from None
        self.text = text
        self._expect((), dict)

    def _toml(self, keys: Keys) -> tuple[tomlkit.TOMLDocument, Any]:
        document = tomlkit.parse(self.text)
        parent: Any = document
        for key in keys[:-1]:
            parent = parent[key]
        return document, parent

    def _load_toml(self, document: tomlkit.TOMLDocument) -> None:
        text = document.as_string()
        is_crlf = 0 < self.text.count("\r\n") == self.text.count("\n")
        self._load(re.sub(r"\r?\n", "\r\n", text) if is_crlf else text)
