import openpyxl
import pandas as pd
import pytest
from support import write_rows

from facegender.errors import InputError
from facegender.raw.grids import read_grids
from facegender.raw.labels import LabelSources

HEADER = ["file", "subject", "gender"]
ROWS = [["a/1.jpg", "001", "female"], ["a/2.jpg", "001", "female"], ["b/1.jpg", "NA", "male"]]
FILES = [row[0] for row in ROWS]
CLEAN = {file: {"subject": subject, "gender": gender} for file, subject, gender in ROWS}


@pytest.fixture
def read(tmp_path):
    def read(rows, files=FILES, gender_values=None, stated=None, **form):
        write_rows(tmp_path / "labels.csv", rows, **form)
        sources = LabelSources(
            "/data/photos", [str(tmp_path / "labels.csv")], None, gender_values or {}, {}, stated
        )
        return sources.read(files).labels

    return read


def test_a_value_that_is_given_a_meaning_is_not_reported_as_none(tmp_path):
    write_rows(tmp_path / "a.csv", with_column(2, ["Unknown", "?", "male"]))
    reading = LabelSources("/data", [str(tmp_path / "a.csv")], None, {"Unknown": "other"}).read(
        FILES
    )
    assert reading.labels[FILES[0]]["gender"] == "other"
    assert reading.notes[-1] == "Taken as no gender label: '?' in 1 rows."


def with_column(position, values):
    return [
        HEADER,
        *([*row[:position], v, *row[position + 1 :]] for row, v in zip(ROWS, values, strict=True)),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030", "big5"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_encodings_and_separators(read, encoding, delimiter):
    stated = None if encoding.startswith("utf") else encoding
    rows = with_column(2, "女女男")
    assert read(rows, stated=stated, encoding=encoding, delimiter=delimiter) == CLEAN


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1252", "José"),
        ("cp1252", "Müller"),
        ("cp1252", "François Hénin"),
    ],
)
def test_names_in_code_pages(read, encoding, name):
    rows = [HEADER, [f"{name}/1.jpg", name, "M"]]
    assert read(rows, [f"{name}/1.jpg"], encoding=encoding) == {
        f"{name}/1.jpg": {"subject": name, "gender": "male"}
    }


@pytest.mark.parametrize(
    "rows",
    [
        [["My faces, 2024"], [], HEADER, ROWS[0], ["", "", ""], *ROWS[1:], []],
        [[" FileName ", "Subject ID", "SEX"], *([f" {cell} " for cell in row] for row in ROWS)],
        [["", "Image", "person", "Gender"], *([str(n), *row] for n, row in enumerate(ROWS))],
        [HEADER, *ROWS, HEADER, ROWS[0], ["Total", "", "3"]],
        with_column(2, ["F", "Woman", "m"]),
        with_column(0, ["a\\1.jpg", "./a/2.jpg", "B/1.JPG"]),
        with_column(0, [f"photos/{file}" for file in FILES]),
        with_column(0, [f"C:\\Users\\me\\{file}" for file in FILES]),
        with_column(0, ["a/1", "2.jpg", "/data/photos/b/1.jpg"]),
    ],
)
def test_tables_as_people_type_them(read, rows):
    assert read(rows) == CLEAN


def test_workbooks_and_parquet(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Title"], HEADER, ["a/1.jpg", 1, "F"], ["a/2.jpg", "001", "F"], ROWS[2]]:
        book.active.append(row)
    book.active["B3"].number_format = "000"
    book.save(tmp_path / "labels.xlsx")
    pd.DataFrame(ROWS, columns=HEADER).to_parquet(tmp_path / "labels.parquet")
    for name in ("labels.xlsx", "labels.parquet"):
        assert LabelSources("photos", [str(tmp_path / name)]).read(FILES).labels == CLEAN


def test_a_workbook_ends_at_its_last_value(tmp_path):
    book = openpyxl.Workbook()
    for row in [HEADER, *ROWS]:
        book.active.append(row)
    book.active["Z100000"].number_format = "000"
    book.active.merge_cells("X1:X3")
    book.save(tmp_path / "labels.xlsx")
    ((_, grid),) = read_grids(tmp_path / "labels.xlsx", None, len)
    assert grid == [HEADER, *ROWS]


def test_numbers_need_a_mapping(read):
    rows = with_column(2, ["1", "1.0", "0"])
    with pytest.raises(InputError, match=r"row 2.*gender_values"):
        read(rows)
    assert read(rows, gender_values={"0": "male", "1": "F"}) == CLEAN


def test_other_genders_are_kept_and_an_empty_cell_keeps_the_subject(read):
    labels = read(with_column(2, ["Non-binary", "non-binary", ""]))
    assert [cells.get("gender") for cells in labels.values()] == ["Non-binary", "Non-binary", None]
    assert labels["b/1.jpg"] == {"subject": "NA"}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (
            [HEADER, *ROWS, ["a/1.jpg", "001", "M"]],
            r"female \(labels.csv row 2\) and male \(labels.csv row 5\)",
        ),
        ([HEADER, ["1.jpg", "001", "F"]], "could be any of a/1.jpg, b/1.jpg"),
        ([HEADER, ["", "001", "F"]], "no file is given in labels.csv row 2"),
        ([HEADER, ["a/1.jpg", "Doe", "Jane", "F"]], "row 2 has more cells"),
        ([[*HEADER, "split"], [*ROWS[0], "maybe"]], "split 'maybe'"),
        ([[*HEADER, "Gender"], *ROWS], "two columns named gender"),
        ([["a", "b"], ["x", "y"]], "no column of labels.csv matches.*It has 'a', 'b'.*columns="),
        ([HEADER], "no rows"),
    ],
)
def test_faults_are_named(read, rows, message):
    with pytest.raises(InputError, match=message):
        read(rows)


def test_a_missing_file_is_not_matched_to_its_namesake(read):
    labels = read([HEADER, ROWS[0], ["c/1.jpg", "x", "M"]], ["1.jpg", "a/1.jpg"])
    assert labels["1.jpg"] == {}
    assert labels["c/1.jpg"] == {"subject": "x", "gender": "male"}


def test_a_table_of_subjects_takes_people_from_the_folders(read):
    labels = read([["subject", "gender"], ["A", "F"], ["b", "M"]])
    assert [cells["gender"] for cells in labels.values()] == ["female", "female", "male"]
    assert labels["a/1.jpg"]["subject"] == "a"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["Women/1.jpg", "men/2.jpg"], {"gender": "female"}),
        (["set/ann/2019/1.jpg", "set/bob/1.jpg"], {"subject": "ann"}),
        (
            ["train/f/ann/1.jpg", "val/m/bob/1.jpg"],
            {"split": "train", "gender": "female", "subject": "ann"},
        ),
        (["female/01/1.jpg", "male/01/1.jpg"], {"gender": "female", "subject": "female/01"}),
        (["female/01/1.jpg", "male/02/1.jpg"], {"gender": "female", "subject": "01"}),
        (["other/1.jpg", "female/1.jpg", "male/1.jpg", "unsure/1.jpg"], {"gender": "other"}),
        (
            ["test/f/1.jpg", "train/m/1.jpg", "unsorted/x/1.jpg"],
            {"split": "test", "gender": "female"},
        ),
        (["Jose\u0301/1.jpg", "Ann/1.jpg"], {"subject": "Jos\u00e9"}),
        (
            [f"{g}/{pose}/1.jpg" for g in ("female", "male") for pose in ("neutral", "smiling")],
            {"gender": "female", "folder": "neutral"},
        ),
        (
            [f"{pose}/{g}/{g}x/1.jpg" for g in "fm" for pose in ("neutral", "smiling")],
            {"gender": "female", "folder": "neutral", "subject": "fx"},
        ),
        (["f/images/1.jpg", "m/images/1.jpg"], {"gender": "female", "folder": "images"}),
        (
            ["f/alex/1.jpg", "f/ann/1.jpg", "m/alex/1.jpg", "m/bob/1.jpg"],
            {"gender": "female", "subject": "f/alex"},
        ),
        (["f/1.jpg", "g/1.jpg"], {"subject": "f"}),
    ],
)
def test_folder_names_are_labels(files, expected):
    assert LabelSources("photos").read(files).labels[files[0]] == expected


def test_people_whose_folders_differ_in_case_only_stay_apart():
    labels = LabelSources("photos").read(["aB/1.jpg", "Ab/1.jpg"]).labels
    assert {cells["subject"] for cells in labels.values()} == {"aB", "Ab"}


@pytest.mark.parametrize(("root", "files"), [("set", ["train/1.jpg"]), ("set/train", ["1.jpg"])])
def test_one_splits_labels_do_not_land_on_anothers_images(tmp_path, root, files):
    write_rows(tmp_path / "l.csv", [HEADER, ["val/1.jpg", "a", "F"], ["val/2.jpg", "b", "M"]])
    assert LabelSources(root, [str(tmp_path / "l.csv")]).read(files).labels[files[0]] == {}


def test_an_open_quote_does_not_swallow_rows(tmp_path):
    (tmp_path / "l.csv").write_text('file,gender,note\na.jpg,F,"hi\nb.jpg,M,x\n\nc.jpg,M,y\n')
    with pytest.raises(InputError, match="row 2 opens a quote"):
        LabelSources("photos", [str(tmp_path / "l.csv")]).read(["a.jpg", "b.jpg", "c.jpg"])


def test_any_column_makes_a_table_of_labels(read):
    rows = [["Photo", "Age"], *([file, "20-29"] for file in FILES)]
    assert read(rows, delimiter=";") == {file: {"age": "20-29"} for file in FILES}


def spell_checked(folder, column, values, **settings):
    files = [f"{n}.jpg" for n in range(len(values))]
    write_rows(folder / "l.csv", [["file", column], *zip(files, values, strict=True)])
    labels = (
        LabelSources("photos", [str(folder / "l.csv")], **settings).read(files, [column]).labels
    )
    return {cells[column] for cells in labels.values()}


@pytest.mark.parametrize(
    ("column", "usual", "slip"),
    [
        *(("gender", "F", slip) for slip in ("femal", "Femlae", "fmale", "fem", "womn", "mal")),
        ("hair", "brown", "borwn"),
    ],
)
def test_a_misspelt_label_is_refused_with_its_rows(tmp_path, column, usual, slip):
    with pytest.raises(InputError, match=f"'{slip}' for .* in l.csv row 2, l.csv row 3;"):
        spell_checked(tmp_path, column, [slip] * 2 + [usual, "M"] * 30)


@pytest.mark.parametrize(
    ("column", "usual", "rare"),
    [
        *(("gender", "female", rare) for rare in ("non-binary", "other", "X", "trans woman")),
        ("age", "20-29", "30-39"),
        ("mood", "happy", "unhappy"),
    ],
)
def test_a_rare_label_of_its_own_is_kept(tmp_path, column, usual, rare):
    assert rare in spell_checked(tmp_path, column, [rare] * 2 + [usual, "male"] * 30)


def test_a_label_that_looks_misspelt_can_be_vouched_for(tmp_path):
    values, vouched = ["femal", "F", "F", "M"], {"femal": "femal"}
    assert "femal" in spell_checked(tmp_path, "gender", values, gender_values=vouched)
