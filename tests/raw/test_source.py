import io
import os
import shutil
import tarfile
import zipfile

import numpy as np
import pytest
from PIL import Image

from facegender.errors import InputError
from facegender.raw.orl import orl_members
from facegender.raw.source import Source

IMAGES = ["a b/it's {1}.JPG", "a b/深/subject01.happy", "c.heic"]
CLUTTER = [".DS_Store", "__MACOSX/a/._1.jpg", "README", "a b/Readme.txt", "Thumbs.db", "labels.csv"]


@pytest.fixture
def folder(tmp_path):
    for name in IMAGES + CLUTTER:
        (tmp_path / "photos" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "photos" / name).write_text(name)
    return tmp_path / "photos"


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar"])
def test_an_archive_gives_what_its_folder_gives(folder, tmp_path, kind):
    archive = Source(shutil.make_archive(str(tmp_path / "packed"), kind, folder))
    assert archive.names() == Source(str(folder)).names() == IMAGES
    digests = [
        [e.sha256 for e in source.index(tmp_path)] for source in (archive, Source(str(folder)))
    ]
    assert digests[0] == digests[1]


def test_no_member_lands_outside(tmp_path):
    (unpacked := tmp_path / "deep" / "unpacked").mkdir(parents=True)
    with tarfile.open(tmp_path / "odd.tar", "w") as archive:
        for name in ("../out.jpg", f"{tmp_path}/out.jpg", "link.jpg", "fine.jpg"):
            member = tarfile.TarInfo(name)
            if name == "link.jpg":
                member.type, member.linkname = tarfile.SYMTYPE, "../odd.tar"
            archive.addfile(member, io.BytesIO())
    index = Source(str(tmp_path / "odd.tar")).index(unpacked)
    assert [entry.file for entry in index if not entry.problem] == ["fine.jpg"]
    assert len(index) == 4
    assert {p.parent for p in tmp_path.rglob("*") if p.is_file()} == {tmp_path, unpacked}
    assert not list(tmp_path.rglob("out.jpg"))


def test_a_cut_archive_is_refused(folder, tmp_path):
    with zipfile.ZipFile(tmp_path / "cut.zip", "w") as archive:
        archive.writestr("a.jpg", os.urandom(5000))
    os.truncate(tmp_path / "cut.zip", 3000)
    with pytest.raises(InputError, match="not a whole zip or tar"):
        Source(str(tmp_path / "cut.zip")).names()


def test_an_edit_that_keeps_size_and_time_is_noticed(folder):
    before, status = Source(str(folder)).fingerprint(), (folder / "c.heic").stat()
    while (folder / "c.heic").stat().st_ctime_ns == status.st_ctime_ns:
        (folder / "c.heic").write_text("edited")
    os.utime(folder / "c.heic", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert Source(str(folder)).fingerprint() != before


def test_a_link_to_a_parent_folder_ends(folder):
    (folder / "a b" / "loop").symlink_to(folder)
    assert Source(str(folder)).names() == IMAGES


def test_orl_is_repaired(shared):
    differences = [
        np.asarray(Image.open(io.BytesIO(read())), int)
        - np.asarray(Image.open(io.BytesIO((shared / "faces/orl/images" / name).read_bytes())))
        for name, read in orl_members()
    ]
    assert (len(differences), np.count_nonzero(differences), np.abs(differences).max()) == (
        400,
        342,
        3,
    )


def test_a_renamed_link_to_a_folder_is_noticed(folder, tmp_path):
    (tmp_path / "links").mkdir()
    (link := tmp_path / "links" / "ann").symlink_to(folder)
    before = Source(str(link.parent)).fingerprint()
    link.rename(link.with_name("bea"))
    assert Source(str(link.parent)).fingerprint() != before
