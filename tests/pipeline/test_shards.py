import numpy as np

from facegender.files.packs import write_images
from facegender.files.parquet import read_features, write_table
from facegender.pipeline.job import Job
from facegender.pipeline.shards import write_feature_shard


def test_only_new_images_are_computed_until_the_settings_change(tmp_path):
    inputs = {"faces": str(tmp_path / "faces"), "crops": str(tmp_path / "crops.npy")}
    output = tmp_path / "features/part-0000.parquet"

    def computed(shades, code="a"):
        names, seen = [str(shade) for shade in shades], []
        table = {"file": names, "sha256": names, "row": range(len(names))}
        write_table(inputs["faces"], table, made_by=[])
        write_images(inputs["crops"], (1,), [np.array(shades, np.uint8)])
        job = Job({"code": code, "part": 0, "parts": 1}, inputs, {"features": str(output)})
        write_feature_shard(job, lambda images: seen.extend(images[:, 0]) or 2 * images)
        assert read_features([output])[:, 0].tolist() == [2 * shade for shade in shades]
        return seen

    assert computed([1, 2, 3]) == [1, 2, 3]
    assert computed([4, 3, 1, 5]) == [4, 5]
    assert computed([4, 3], code="b") == [4, 3]
