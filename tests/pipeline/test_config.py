from dataclasses import asdict

import pytest
import yaml
from support import ROOT

from facegender.errors import InputError
from facegender.learning.target import GENDER, IDENTITY, Target
from facegender.pipeline.config import Config, load_config
from facegender.pipeline.layers import layered, read_config
from facegender.pipeline.plan import Plan
from facegender.registry import STEPS, step_class


def config(*layers, **overrides):
    return load_config(layered(read_config(ROOT / "config.yaml"), *layers, overrides))


def ridge_kl(**changes):
    return {"recipes": {"ridge_kl": changes}}


def test_the_config_file_states_every_key_at_its_default():
    written = yaml.safe_load((ROOT / "config.yaml").read_text("utf-8"))
    assert written | {"labels": [], "recipes": {}, "papers": {}} == asdict(Config())


def test_the_docs_name_every_key_and_option():
    page = (ROOT / "docs" / "configuration.md").read_text("utf-8")
    options = [option for step in STEPS for option in step_class(step)().get_params()]
    assert [n for n in [*asdict(Config()), *STEPS, *options] if f"`{n}`" not in page] == []


def test_text_from_the_command_line_is_coerced():
    loaded = config(
        name=2024, methods="fusion,ridge_kl", **ridge_kl(ridge={"penalty": "2"}, balance="false")
    )
    assert (loaded.name, loaded.methods) == ("2024", ["fusion", "ridge_kl"])
    recipe = loaded.recipe("ridge_kl", GENDER)
    assert (recipe.classifier.penalty, recipe.balance) == (2.0, False)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"fold": 3}, "fold: unknown name; did you mean folds"),
        ({"folds": 1}, "folds: .*2"),
        ({"targets": ["age"]}, "with no table, the labels have no age, only subject, gender"),
        ({"targets": ["../up"]}, "targets: a target is"),
        ({"methods": ["fusoin"]}, "did you mean fusion"),
        ({"methods": []}, "methods"),
        ({"detector": "yunnet"}, "detector: 'yunnet'"),
        ({"labels": "nowhere.csv"}, "labels: there is no file"),
        ({"images": "nowhere"}, "images: there is no folder"),
        ({"name": "../up"}, "name:"),
        ({"label_pattern": "(x"}, "label_pattern"),
        ({"train_per_subject": 10, "targets": ["identity"]}, "fewer than 11 images"),
        (ridge_kl(ridge={"penalti": 1}), "recipes.ridge_kl.ridge.penalti: .*did you mean penalty"),
        (ridge_kl(ridge={"penalty": -1}), "recipes.ridge_kl.ridge.penalty: .*greater than 0"),
        (ridge_kl(svm={}), "has ridge and svm"),
        (ridge_kl(branches={"local": {"lbp": {"grid": 99}}}), "grid 99 does not fit"),
        (
            {"sweeps": {"s": {"method": "fusion", "vary": {"local.lpb.grid": [2]}}}},
            "did you mean lbp",
        ),
        ({"sweeps": {"s": {"method": "fusion", "vary": {"svm.cost": [0]}}}}, "sweeps.s.svm.cost"),
        (
            {"sweeps": {"s": {"method": "fusion", "vary": {"svm.cost": [1]}, "tagret": "gender"}}},
            "sweeps.s.tagret",
        ),
    ],
)
def test_a_fault_is_named_in_one_line(overrides, message):
    with pytest.raises(InputError, match=message) as caught:
        Plan(config(**overrides))
    assert "\n" not in str(caught.value)


def test_deep_without_its_extra_names_the_install_command(monkeypatch):
    monkeypatch.setattr("facegender.features.embedding.find_spec", lambda name: None)
    assert Plan(config()).targets == ["gender", "identity"]
    with pytest.raises(InputError, match=r"pip install '\.\[deep\]'"):
        Plan(config(methods=["deep"]))


def test_methods_share_equal_stages():
    methods = Plan(config()).methods
    assert (
        methods["gender", "pca_lda"].learned["global.pca"]
        is methods["gender", "fusion"].learned["global.pca"]
    )


def test_a_change_to_a_papers_recipe_only_leaves_its_experiment_out():
    plan = Plan(config(**ridge_kl(ridge=None, svm={})))
    assert plan.methods["identity", "ridge_kl"].classifier.rule == "svm"
    assert "Left out" in plan.sweep_notes["papers", "ridge_kl_matching"][0]


def test_what_a_config_leaves_out_keeps_its_default(tmp_path):
    first_line = (ROOT / "config.yaml").read_text("utf-8").splitlines()[0]
    for text in (f"{first_line}\nseed: 3\n", "seed: 3\nrecipes:\n"):
        (tmp_path / "c.yaml").write_text(text)
        assert config(read_config(tmp_path / "c.yaml")) == config(seed=3)


def test_a_recipe_written_in_full_runs_as_it_reads():
    whole = {"branches": {"local": {"preprocess": {"size": 30}, "hog": {"cell": 6}}}, "svm": {}}
    recipe = config(ridge_kl(**whole), **ridge_kl(svm={"cost": 2})).recipe("ridge_kl", GENDER)
    assert (recipe.branches["local"].projections, recipe.classifier.cost) == ([], 2)


def test_a_whole_config_of_the_first_release_gives_its_own_recipes():
    old = read_config(ROOT / "tests/pipeline/config_0.1.0.yaml")
    assert Plan(config(old)).targets == ["gender", "identity"]
    assert {name: config(old).recipes[name] for name in old["recipes"]} == old["recipes"]


def test_another_target_takes_its_own_recipe_or_else_that_of_its_kind():
    own = {"branches": {"a": {"pixels": {}}}, "nearest": {}}
    loaded = config(recipes={"best": {"age": own}})
    assert list(loaded.recipe("best", Target.named("age")).branches) == ["a"]
    assert loaded.recipe("best", Target.named("hair")) == loaded.recipe("best", GENDER)
    assert loaded.recipe("best", Target.named("subject")) == loaded.recipe("best", IDENTITY)
