"""`facegender inspect`."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.lib import format as npy
from PIL import Image, PngImagePlugin
from pyarrow import parquet

from facegender.errors import InputError, plain
from facegender.files.packs import read_images
from facegender.files.storage import written
from facegender.model.card import card_text
from facegender.model.format import read_description
from facegender.pipeline.lineage import chains_of, lineage_of
from facegender.reports.terminal import text_table

SHEET_COLUMNS, SHEET_IMAGES = 10, 60
SHEET_TITLE = "facegender contact sheet"
MOST_LINES = 40


def run(path: Path, out: Path | None) -> None:
    if not path.exists():
        raise InputError(f"no such file or folder: {path}")
    if out and out.suffix.lower() != ".png":
        raise InputError(f"--out {out} must end in .png")
    if (path / "artifacts.parquet").exists():
        print(chains_of(path), end="")
        return
    try:
        _describe(path)
        print(lineage_of(path), end="")
        packs = (
            sorted(path.glob("*.npy")) or sorted(path.glob("*/*.npy")) if path.is_dir() else [path]
        )
        if packs and packs[0].suffix == ".npy":
            _contact_sheet(packs[0], out or Path(f"{path.resolve().stem}-contact-sheet.png"))
    except InputError:
        raise
    except (ValueError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is damaged, or is not an artifact ({error})") from None


def _describe(path: Path) -> None:
    rows: list[tuple[object, ...]]
    if (path / "model.json").exists():
        print(card_text(read_description(path)))
    elif path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file())
        files = [file for file in files if not file.name.startswith(".")]
        print(f"{len(files):,} files, {sum(f.stat().st_size for f in files) / 1e6:,.1f} MB")
        rows = [(file.relative_to(path), f"{file.stat().st_size:,}") for file in files[:MOST_LINES]]
        print(text_table(["file", "bytes"], rows))
        if files and files[0].name.startswith("part-"):
            _describe(files[0])
    elif path.suffix == ".parquet":
        table = parquet.ParquetFile(path)
        print(f"{path.name}: a table of {table.metadata.num_rows:,} rows")
        first: pd.DataFrame = next(
            table.iter_batches(3), table.schema_arrow.empty_table()
        ).to_pandas()
        rows = [
            (f.name, f.type, ", ".join(str(v)[:30] for v in first[f.name]))
            for f in table.schema_arrow
        ]
        print(text_table(["column", "type", "first values"], rows))
    elif path.suffix == ".npy":
        images = np.load(path, mmap_mode="r")
        print(f"{path.name}: {len(images):,} images of shape {images.shape[1:]}, {images.dtype}")
    elif path.suffix == ".npz":
        with zipfile.ZipFile(path) as archive:
            print(f"{path.name}: {len(archive.namelist()):,} arrays")
            rows = [_array_row(archive, name) for name in archive.namelist()[:MOST_LINES]]
        print(text_table(["array", "shape", "type"], rows))
    else:
        print(f"{path.name}: {path.stat().st_size:,} bytes")
        if path.suffix in (".csv", ".txt", ".json", ".md", ".log"):
            lines = path.read_text("utf-8-sig").splitlines()
            print(
                f"{len(lines):,} lines",
                *(plain(line[:200]) for line in lines[:MOST_LINES]),
                sep="\n",
            )


def _array_row(archive: zipfile.ZipFile, name: str) -> tuple[object, ...]:
    with archive.open(name) as member:
        npy.read_magic(member)
        shape, _, kind = npy.read_array_header_1_0(member)
    return name.removesuffix(".npy"), shape, kind


def _contact_sheet(pack: Path, out: Path) -> None:
    stored = np.load(pack, mmap_mode="r")
    if stored.dtype != np.uint8 or stored.ndim < 3 or not len(stored):
        return
    if out.exists() and not _is_contact_sheet(out):
        raise InputError(f"{out} exists, and is not a contact sheet; name a new file with --out")
    images = read_images(pack, np.unique(np.linspace(0, len(stored) - 1, SHEET_IMAGES).astype(int)))
    height, width = images.shape[1:3]
    sheet = Image.new(
        "RGB", (SHEET_COLUMNS * width, -(-len(images) // SHEET_COLUMNS) * height), "white"
    )
    for number, image in enumerate(images):
        sheet.paste(
            Image.fromarray(image),
            (number % SHEET_COLUMNS * width, number // SHEET_COLUMNS * height),
        )
    with written(out) as scratch:
        mark = PngImagePlugin.PngInfo()
        mark.add_text("Title", SHEET_TITLE)
        sheet.save(scratch, "PNG", pnginfo=mark)
    print(f"Contact sheet of {len(images)} images from {pack.name}: {out}")


def _is_contact_sheet(path: Path) -> bool:
    with Image.open(path) as image:
        return image.info.get("Title") == SHEET_TITLE or path.stem.endswith("-contact-sheet")
