"""Parquet files: tables with notes, and features."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from facegender.files.storage import written
from facegender.numerics.arrays import Array


def write_table(path: str | Path, columns: Mapping[str, Any], **notes: object) -> None:
    """`notes` go into the file's metadata. A column with no value at all is typed as text."""
    arrays = {name: pa.array(values) for name, values in columns.items()}
    table = pa.table(
        {n: a.cast(pa.string()) if a.type == pa.null() else a for n, a in arrays.items()}
    )
    with written(path) as scratch:
        pq.write_table(table.replace_schema_metadata({"facegender": json.dumps(notes)}), scratch)


def read_table(path: str | Path, *names: str) -> pa.Table:
    """The named columns, or all of them."""
    return pq.ParquetFile(path).read(list(names) or None)


def read_columns(path: str | Path, *names: str) -> dict[str, list[Any]]:
    return dict(read_table(path, *names).to_pydict())


def read_arrays(path: str | Path, *names: str) -> list[Array]:
    table = read_table(path, *names)
    return [table[name].to_numpy() for name in names]


def read_notes(path: str | Path) -> dict[str, Any]:
    notes: dict[str, Any] = json.loads(
        (pq.read_schema(path).metadata or {}).get(b"facegender", b"{}")
    )
    return notes


def write_features(path: str | Path, files: Sequence[str], values: Array) -> None:
    """A row an image: its `file`, and its `values` as one list."""
    lists = pa.FixedSizeListArray.from_arrays(values.ravel(), max(values.shape[1], 1))
    table = pa.table({"file": pa.array(files, pa.string()), "values": lists})
    with written(path) as scratch:
        pq.write_table(
            table,
            scratch,
            row_group_size=512,
            use_dictionary=values.dtype.kind == "u",
            write_statistics=False,
        )


def read_features(parts: Sequence[str | Path]) -> Array:
    """The (n, d) values of all parts, read a row group at a time into their final place."""
    files = [file for file in map(pq.ParquetFile, parts) if file.metadata.num_rows]
    kind = files[0].schema_arrow.field("values").type
    count = sum(file.metadata.num_rows for file in files)
    values = np.empty((count, kind.list_size), kind.value_type.to_pandas_dtype())
    start = 0
    for group in _row_groups(files):
        values.reshape(-1)[start : start + len(group)] = group
        start += len(group)
    return values


def _row_groups(files: list[pq.ParquetFile]) -> Iterator[Array]:
    for file in files:
        for index in range(file.num_row_groups):
            column = file.read_row_group(index, ["values"], use_threads=False)["values"]
            for chunk in column.chunks:
                yield chunk.flatten().to_numpy()
