"""Paths and URLs whose names become tokens, while the extension still tells programs the kind of file."""

import re
from collections.abc import Sequence

from gate.mask import token
from gate.mask.key import Key

# Only a known ending is kept: that of `ann.lee` is a surname.
_EXTENSIONS = """
    3gp 7z aac ai apk avi avif bak bin bmp bz2 cer crt css csv dat dcm dmg doc docm docx dwg dxf eml eps epub
    exe flac gif gpx gz heic heif htm html ico ics jfif jpeg jpg js json kml log m4a m4v md mkv mov mp3 mp4
    mpeg mpg msg odg odp ods odt ofx oga ogg ogv opus p12 parquet pdf pem png pps ppt pptx ps psd py qif rar
    rtf sql srt stl svg tar tgz tif tiff tsv txt vcf vtt wav webm webp wma wmv xls xlsb xlsm xlsx xml xz yaml
    yml zip zst"""
_EXTENSION = re.compile(rf"(?i)(?<=[^/\\])(?:\.tar)?\.(?:{'|'.join(_EXTENSIONS.split())})\Z", re.A)
_URL = re.compile(r"(?s)(https?://|s3://|gs://)([^/?#]*)([^?#]*).*")
_NAME = re.compile(r"[^/\\]+")

LENGTH = token.LENGTH + len(".tar.parquet")


def filenames(key: Key, values: Sequence[str], room: int | None) -> list[str]:
    return [_masked(key, value, room) for value in values]


def _masked(key: Key, value: str, room: int | None) -> str:
    def spelt(name: str) -> str:
        return str(token.text_tokens(key, [name], token.LENGTH)[0])

    url = _URL.fullmatch(value)
    path = url[3] if url else value
    ending = found[0] if (found := _EXTENSION.search(path)) else ""
    if url:  # its query may be all that tells it from another
        masked = f"{url[1]}example.com/{spelt(value)}{ending}"
    else:
        masked = _NAME.sub(lambda name: spelt(name[0]), path.removesuffix(ending)) + ending
    return masked if len(masked) <= (room or len(masked)) else (spelt(value) + ending)[:room]
