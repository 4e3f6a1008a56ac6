"""Reading back what the analysis wrote."""

from pathlib import Path

import pandas as pd


def read_analysis(folder: Path) -> dict[str, pd.DataFrame]:
    """Every table by name, `metrics` among them."""
    files = [folder / "metrics.parquet", *(folder / "tables").iterdir()]
    return {file.stem: pd.read_parquet(file) for file in files if file.suffix == ".parquet"}
