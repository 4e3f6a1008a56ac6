import pytest
from support import write_rows

from facegender.errors import InputError
from facegender.raw.answers import read_answers


def confidences(tmp_path, cells):
    rows = [[f"{number}.jpg", "male", cell] for number, cell in enumerate(cells)]
    write_rows(tmp_path / "a.csv", [["file", "predicted", "confidence"], *rows])
    return [answer.confidence for answer in read_answers(tmp_path / "a.csv", None).values()]


@pytest.mark.parametrize(
    ("cells", "shares"),
    [
        (["0.5", "1.0000001", "0"], [0.5, 1, 0]),
        (["50", "100"], [0.5, 1]),
        (["0.5%", "1 %"], [0.005, 0.01]),
        (["0,5", "NA", "nan", ""], [0.5, None, None, None]),
    ],
)
def test_confidence_is_read_as_a_share(tmp_path, cells, shares):
    assert confidences(tmp_path, cells) == shares


@pytest.mark.parametrize("cell", ["-0.1", "150", "inf"])
def test_an_impossible_confidence_is_refused(tmp_path, cell):
    with pytest.raises(InputError, match="not from 0 to 1 in row 3"):
        confidences(tmp_path, ["0.5", cell])
