"""Counts the mates that each form of a scan finds at rank 1. Needs Pillow and NumPy.

    scans.py HFR CUHK_UNALIGNED EMPTY_FOLDER

`classic` is trained on the first 88 people by name. The other 100 are saved in each form, and are searched
with and enrolled through the command HFR.
"""

import csv
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

TRAINING_PEOPLE = 88
Form = Callable[[Image.Image, Path], None]


def turned(degrees: int) -> Form:
    def save(image: Image.Image, path: Path) -> None:
        page = image.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
        page.save(path.with_suffix(".bmp"))

    return save


def camera_data(bits: int) -> Form:
    def save(image: Image.Image, path: Path) -> None:
        Image.fromarray(np.asarray(image).astype(np.uint16) << (bits - 8)).save(path.with_suffix(".tif"))

    return save


def fax(image: Image.Image, path: Path) -> None:
    image.resize((image.width, image.height * 98 // 204)).save(path.with_suffix(".tif"), dpi=(204, 98))


FORMS: dict[str, Form] = {
    "clean": turned(0),
    "upside down": turned(180),
    "sideways": turned(90),
    "tilted by 30 degrees": turned(30),
    "white on black": lambda image, path: ImageOps.invert(image).save(path.with_suffix(".bmp")),
    "fax": fax,
    "10 of 16 bits": camera_data(10),
    "12 of 16 bits": camera_data(12),
    "GIF": lambda image, path: image.save(path.with_suffix(".gif")),
}


def main(hfr: Path, source: Path, work: Path) -> None:
    def run(*words: str) -> str:
        # A skipped file is a miss, and does not end the measurement.
        return subprocess.run([hfr, *words], check=False, cwd=work, stdout=subprocess.PIPE, text=True).stdout

    def write(form: str, modality: str, names: list[str], folder: str) -> str:
        (work / folder).mkdir(parents=True)
        for name in names:
            FORMS[form](Image.open(source / modality / name).convert("L"), work / folder / name)
        return folder

    def mates(gallery: str, probes: str) -> int:
        rows = csv.DictReader(run("search", gallery, probes, "--top", "1", "--format", "csv").splitlines())
        return sum(Path(row["probe"]).stem == row["subject"] for row in rows)

    people = sorted(path.name for path in (source / "photos").iterdir())
    for modality in ("photos", "sketches"):
        write("clean", modality, people[:TRAINING_PEOPLE], f"train/{modality}")
    run("train", "train", "--recipe", "classic", "--output", "model.hfr")
    tested = people[TRAINING_PEOPLE:]
    print("| Form | As the sketch | As the photo |\n|---|---|---|")
    for form in FORMS:
        as_photo: int | str = ""
        probes = write(form, "sketches", tested, f"{form} probes")
        if form != "white on black":
            photos = write(form, "photos", tested, f"{form} photos")
            run("enroll", f"{form} gallery", photos, "--model", "model.hfr")
            as_photo = mates(f"{form} gallery", "clean probes")
        print(f"| {form} | {mates('clean gallery', probes)} | {as_photo} |", flush=True)


if __name__ == "__main__":
    main(*(Path(word).resolve() for word in sys.argv[1:])) if len(sys.argv) == 4 else sys.exit(__doc__)
