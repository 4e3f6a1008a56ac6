"""The papers' experiments on Yale, ORL and LFW, as one table for each sweep."""

import pandas as pd
from harness import Bench, header, row


def lfw_people(bench):
    """LFW as a whole cannot support identity: ten images each of those who have twenty."""
    labels = bench.labels("lfw").groupby("subject").filter(lambda person: len(person) >= 20)
    folder = bench.copy(labels.groupby("subject").head(10), "lfw_people")
    return {"images": folder, "detector": bench.yunet}


RUNS = {
    # Yale has one woman, so only the first paper's own protocol, by image, can test gender on it.
    "yale": lambda bench: bench.data("yale") | {"gender_split": "images"},
    "orl": lambda bench: bench.data("orl"),
    "lfw": lambda bench: bench.data("lfw") | {"folds": 2},
    "lfw_people": lfw_people,
}

if __name__ == "__main__":
    bench = Bench(__doc__, list(RUNS))
    for name in bench.only:
        bench.snakemake("papers", **RUNS[name](bench))
        for path in sorted(bench.results(name).glob("reports/papers/*.parquet")):
            table = pd.read_parquet(path)
            x, series = table.columns[1:3]
            print(f"\n{name}, {path.stem}; majority {table.majority_baseline[0]:.1%}")
            header(f"Accuracy / balanced, by {x}", *table[x].unique())
            for label, points in table.groupby(series, sort=False):
                pairs = zip(points.accuracy, points.balanced_accuracy, strict=True)
                row(label, *(f"{100 * a:.1f} / {100 * b:.1f}" for a, b in pairs))
