from importlib.util import find_spec

import pandas as pd
import pytest
from support import facegender, snakemake, write_people


@pytest.mark.skipif(not find_spec("transformers"), reason="needs the deep extra")
def test_deep_trains_and_predicts_with_the_real_model(tmp_path):
    write_people(tmp_path, people=9, each=2)
    snakemake(tmp_path, methods=["deep"], targets=["gender"])
    assert pd.read_parquet(tmp_path / "results/photos/reports/metrics.parquet").accuracy[0] > 0.8
    facegender(
        tmp_path,
        "predict",
        "results/photos/models/gender/deep",
        "photos/p0",
        "photos/p1",
        "--out",
        "o.csv",
    )
    assert pd.read_csv(tmp_path / "o.csv").predicted.tolist() == ["female"] * 2 + ["male"] * 2
