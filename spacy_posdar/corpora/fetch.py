"""Getting a verified archive into the downloads folder."""

import shutil
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from spacy_posdar.corpora.archive import Download
from spacy_posdar.errors import InputError
from spacy_posdar.files import staged

TIMEOUT_SECONDS = 60


def fetch(archive: Download, downloads: Path, local_folder: Path | None = None) -> Path:
    """Copy the archive from under `local_folder`, or download it. A good copy in `downloads` is kept."""
    target = downloads / archive.filename
    with suppress(InputError):
        archive.read(target)
        return target
    with staged(target) as draft:
        if local_folder is None:
            _download(archive, draft, target)
        else:
            shutil.copyfile(_find(archive, local_folder), draft)
    return target


def _find(archive: Download, folder: Path) -> Path:
    """The first good copy in the folder or below it. If all are bad, the nearest one's error is raised."""
    errors = []
    paths = sorted(folder.rglob(archive.filename), key=lambda path: (len(path.parts), path))
    for path in paths or [folder / archive.filename]:
        try:
            archive.read(path)
            return path
        except InputError as error:
            errors.append(error)
    raise errors[0]


def _download(archive: Download, draft: Path, target: Path) -> None:
    try:
        with urlopen(archive.url, timeout=TIMEOUT_SECONDS) as response, draft.open("wb") as file:
            shutil.copyfileobj(response, file)
        archive.read(draft)
    except (OSError, HTTPException, InputError) as error:
        cause = str(error).removeprefix(f"{draft}: ")
        raise InputError(
            f"{archive.filename}: the download failed ({cause}). {archive.advice(target)}"
        ) from error
