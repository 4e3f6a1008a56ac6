"""Labels as data sets and tools write them."""

import json
import struct
import zipfile
import zlib
from itertools import product

import numpy as np
import openpyxl
import pytest

from facegender.errors import InputError
from facegender.raw.labels import LabelSources
from facegender.raw.source import Source

FILES = [f"00{n}.jpg" for n in range(1, 5)]
GENDERS = ["female", "male", "male", "female"]


def lines(header, form, *columns):
    rows = (form.format(file, *cells) for file, *cells in zip(FILES, *columns, strict=True))
    return "\n".join([*filter(None, [header]), *rows]) + "\n"


@pytest.fixture
def read(tmp_path):
    def read(*tables, files=FILES, **settings):
        paths = [tmp_path / f"t{number}.txt" for number in range(len(tables))]
        for path, table in zip(paths, tables, strict=True):
            path.write_bytes(table if isinstance(table, bytes) else table.encode())
        return LabelSources("photos", list(map(str, paths)), **settings).read(files)

    return read


def column(reading, name="gender"):
    return [cells.get(name) for cells in reading.labels.values()]


@pytest.mark.parametrize(
    "table",
    [
        lines("", "{},{}", "FMMF"),
        lines("", "{1}\t{0}", GENDERS),
        lines("", "{} {}", GENDERS),
        lines("Bild;Geschlecht;Alter", "{};{};{}", "wmmw", [1, 2, 3, 4]),
        lines("Our faces\n\nid,url,class", "{2},https://x/y/{0},{1}", GENDERS, [1, 2, 3, 4]),
        lines(",image,location,y", "{2},{2},{0},{1}", GENDERS, "abcd"),
        lines("filename, female, male, Unlabeled", "{}, {}, {}, 0", "1001", "0110"),
        lines("4\nBald Male Young ", "{} -1 {:>2}  1", [-1, 1, 1, -1]),
        lines("image_id,is_female,w", "{},{},1", [True, False, False, True]),
        lines("", '{{"file_name": "{}", "label": "{}"}}', GENDERS),
        lines("image,choice", "/data/upload/7/0123abcd-{},{}", GENDERS),
        lines("file,sex", "{},{}", GENDERS).replace(".jpg", ".png"),
        lines("nr,label", "{},{}", GENDERS).replace(".jpg", ""),
    ],
)
def test_the_file_and_the_gender_are_found_by_their_values(read, table):
    assert column(read(table)) == GENDERS


def test_the_summary_says_which_column_was_taken_for_what(read):
    reading = read(lines("pic,name,label", "{},{},{}", "ABCA", "FMuF"))
    assert column(reading, "subject") == list("ABCA")
    assert column(reading) == ["female", "male", None, "female"]
    assert reading.notes == [
        "In t0.txt, 'pic' gives the file, 'name' gives the subject, 'label' gives the gender.",
        "Taken as no gender label: 'u' in 1 rows.",
    ]


def test_a_list_with_numbers_and_spaces_in_its_names(read):
    files = ["a b.jpg", "c.jpg", "d e f.jpg", "g.jpg"]
    table = "".join(f"{file} {number}\n" for file, number in zip(files, "1001", strict=True))
    assert column(read(table, files=files, gender_values={"0": "M", "1": "F"})) == GENDERS


def test_tables_that_each_add_a_column(read):
    tables = lines("Male", "{} {}", [-1, 1, 1, -1]), lines("", "{} {}", [7, 8, 9, 7])
    columns = {"t1.txt": {"subject": "2"}, "t2.txt": {"split": "2"}}
    reading = read("4\n" + tables[0], tables[1], lines("", "{} {}", "0120"), columns=columns)
    assert reading.labels["002.jpg"] == {"gender": "male", "subject": "8", "split": "test"}


def test_a_path_is_built_from_columns(read):
    table = "user\timage\tface\tgender\nu\ta.jpg\t1\tf\nu\ta.jpg\t2\tNone\n"
    columns = {"file": "{user}/face.{face}.{image}", "subject": "face"}
    labels = read(table, files=["u/face.1.a.jpg", "u/face.2.a.jpg"], columns=columns).labels
    assert [(c["subject"], c.get("gender")) for c in labels.values()] == [
        ("1", "female"),
        ("2", None),
    ]


@pytest.mark.parametrize(
    ("table", "settings", "message"),
    [
        (lines("file,a,b", "{},{},{}", "FMMF", "MMMF"), {}, "could be 'a' or 'b'.*columns="),
        (lines("file,a", "{},{}", "FMMF"), {"columns": {"gender": "b"}}, "no table .* has 'b'"),
        (lines("file,gender", "{},{}", ["F", "#REF!", "M", "F"]), {}, "#REF! in t0.txt row 3"),
        (b"PK\x03\x04 mimetypeapplication/vnd.oasis.opendocument.spreadsheet", {}, "ods.*xlsx"),
        ("file,gender\n001.jpg,女\n".encode("big5")[:-2], {"encoding": "big5"}, "not text in big5"),
    ],
)
def test_what_is_unclear_is_refused_with_a_way_on(read, table, settings, message):
    with pytest.raises(InputError, match=message):
        read(table, **settings)


@pytest.mark.parametrize("name", ["_classes.csv", "metadata.jsonl"])
def test_a_table_in_each_splits_folder(tmp_path, name):
    for split, gender in (("train", "female"), ("valid", "male")):
        (tmp_path / split).mkdir()
        row = json.dumps({"file_name": "1.jpg", "label": gender})
        (tmp_path / split / name).write_text(
            f"filename, {gender}\n1.jpg, 1" if "csv" in name else row
        )
    assert LabelSources(str(tmp_path)).read(["train/1.jpg", "valid/1.jpg"]).labels == {
        "train/1.jpg": {"gender": "female", "split": "train"},
        "valid/1.jpg": {"gender": "male", "split": "test"},
    }


@pytest.mark.parametrize(
    ("names", "role"),
    [
        (("Female Faces", "Male Faces"), "gender"),
        (("photosOfWomen", "photosOfMen"), "gender"),
        (("Wonder Woman", "Iron Man"), "subject"),
        (("female_01", "male_01"), "subject"),
    ],
)
def test_folders_named_for_genders(names, role):
    reading = LabelSources("photos").read([f"{name}/1.jpg" for name in names])
    assert set(column(reading, role)) == ({"female", "male"} if role == "gender" else set(names))


def test_subjects_that_match_no_image_are_listed(read):
    reading = read("who,sex\nann,F\nbob,M\ncy,M\n", files=["ann/1.jpg", "bob/1.jpg"])
    assert column(reading) == ["female", "male"]
    assert reading.notes[-1] == "1 subjects of the labels have no image: cy."


def test_merged_cells_and_formulas(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "l.xlsx"
    for row in [
        ["file", "name", "gender"],
        [FILES[0], "ann", "F"],
        [FILES[1]],
        [FILES[2], "bo", "M"],
    ]:
        book.active.append(row)
    for cells in ("B2:B3", "C2:C3"):
        book.active.merge_cells(cells)
    book.save(path)
    sources = LabelSources("photos", [str(path)])
    assert sources.read(FILES).labels[FILES[1]] == {"subject": "ann", "gender": "female"}
    book.active["C4"] = "=C2"
    book.save(path)
    with pytest.raises(InputError, match=r"no stored value in l\.xlsx sheet Sheet row 4"):
        sources.read(FILES)


@pytest.mark.parametrize(
    ("encoding", "parts"),
    [
        ("big5", ("王李張劉陳楊黃趙周吳徐孫", "偉芳娜敏靜麗強磊軍惠")),
        ("gbk", ("王李张刘陈杨黄赵周吴徐孙", "伟芳娜敏静丽强磊军惠")),
        ("cp1252", (["José ", "Zoë ", "Søren ", "Ann "], ["Müller", "Núñez", "Lee"])),
        ("cp1250", (["Łukasz ", "Jiří ", "Ann "], ["Żak", "Novák"])),
    ],
)
def test_text_is_right_or_the_message_names_encoding(read, encoding, parts):
    random = np.random.default_rng(0)
    for _ in range(40):
        names = random.choice(["".join(pair) for pair in product(*parts)], 4).tolist()
        table = lines("file,subject,gender", "{},{},{}", names, "FMMF").encode(encoding)
        assert column(read(table, encoding=encoding), "subject") == names
        try:
            assert column(read(table), "subject") == names
        except InputError as error:
            assert "encoding=" in str(error)


@pytest.mark.parametrize("has_unicode_field", [False, True])
@pytest.mark.parametrize(("name", "encoding"), [("Müller/1.jpg", "cp850"), ("张伟/1.jpg", "gbk")])
def test_a_windows_zips_names(tmp_path, name, encoding, has_unicode_field):
    raw, path = name.encode(encoding), tmp_path / "a.zip"
    info = zipfile.ZipInfo("x" * len(raw))
    if has_unicode_field:
        field = struct.pack("<BL", 1, zlib.crc32(raw)) + name.encode()
        info.extra = struct.pack("<HH", 0x7075, len(field)) + field
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(info, b"1")
    path.write_bytes(path.read_bytes().replace(b"x" * len(raw), raw))
    assert Source(str(path), encoding).names() == [name]
    try:
        assert Source(str(path)).names() == [name]
    except InputError as error:
        assert "encoding=" in str(error)
