import numpy as np
import pytest

from facegender.errors import InputError
from facegender.learning.folds import inner_splits, linked_groups
from facegender.learning.protocol import Protocol, Sample


def people(sizes, women):
    return [
        Sample(
            f"{person}/{shot}",
            f"p{person}",
            "female" if person < women else "male",
            None,
            f"{person}-{shot}",
        )
        for person, size in enumerate(sizes)
        for shot in range(size)
    ]


def split(protocol, samples):
    cohort = protocol.cohort(samples)
    return [
        ([samples[r] for r in cohort.rows[s.train]], [samples[r] for r in cohort.rows[s.test]])
        for s in protocol.splits(cohort)
    ]


def test_groups_link_through_any_key():
    groups = linked_groups(["a", "a", "b", "c", None, None], [1, 2, 2, 3, 3, None])
    assert groups.tolist() == [groups[0]] * 3 + [groups[3]] * 2 + [groups[5]]
    assert len(set(groups)) == 3


@pytest.mark.parametrize("seed", range(10))
def test_gender_folds_are_stratified_and_keep_people_and_copies_together(seed):
    random = np.random.default_rng(seed)
    samples = people(random.integers(1, 6, 100), women=25)
    for row in random.choice(len(samples), 6):
        samples[row] = samples[row]._replace(pixels=samples[row - 7].pixels)
    folds = split(Protocol("gender", seed=seed), samples)
    assert sorted(s for _, test in folds for s in test) == sorted(samples)
    share = np.mean([s.gender == "female" for s in samples])
    for train, test in folds:
        assert not {s.subject for s in train} & {s.subject for s in test}
        assert not {s.pixels for s in train} & {s.pixels for s in test}
        assert np.mean([s.gender == "female" for s in test]) == pytest.approx(share, abs=0.06)


def test_fewer_folds_where_a_class_has_fewer_people():
    assert len(split(Protocol("gender"), people([10] * 40, women=4))) == 4


def test_the_seed_draws_the_folds():
    first, again, other = (
        split(Protocol("gender", seed=s), people([3] * 30, 10)) for s in (1, 1, 2)
    )
    assert first == again != other


def test_each_person_trains_on_k_images_and_no_copy_is_tested():
    samples = [s._replace(pixels=s.pixels.replace("-1", "-0")) for s in people([9] * 6, 3)]
    draws = split(Protocol("identity", train_per_subject=5, repeats=7), samples)
    assert len(draws) == 7
    for train, test in draws:
        assert np.unique([s.subject for s in train], return_counts=True)[1].tolist() == [5] * 6
        assert not {s.pixels for s in train} & {s.pixels for s in test}


@pytest.mark.parametrize(
    ("target", "samples", "cause"),
    [
        ("gender", people([3] * 6, 0), "one class"),
        ("gender", people([3] * 6, 1), "only one person is labelled female"),
        ("identity", people([1] * 6 + [5] * 3, 3), "6 of 9 people have only one image"),
        ("identity", [Sample("a", None, "male", None)], "no image has a subject"),
    ],
)
def test_unsupported_targets_name_the_cause(target, samples, cause):
    with pytest.raises(InputError, match=cause):
        Protocol(target).cohort(samples)


def test_a_rare_person_is_left_out_by_name():
    assert Protocol("identity").cohort(people([1, 4, 4], 1)).left_out == {
        "0/0": "this person has only one image"
    }


def test_a_given_split_may_not_share_people_unless_asked():
    samples = [
        s._replace(split="test" if s.file.endswith("0") else "train") for s in people([3] * 4, 2)
    ]
    with pytest.raises(InputError, match="p0, p1, p2, p3 on both sides"):
        Protocol("gender").cohort(samples)
    leaking = Protocol("gender", gender_split="images")
    assert "leaking" in leaking.describe(leaking.cohort(samples), 1)


def test_a_training_copy_of_a_given_test_image_is_left_out():
    samples = [
        s._replace(subject=None, split="test" if s.file.endswith("0") else "train")
        for s in people([3] * 4, 2)
    ]
    samples[1] = samples[1]._replace(pixels=samples[0].pixels)
    assert list(Protocol("gender").cohort(samples).left_out) == ["0/1"]


@pytest.mark.parametrize("open_set", [False, True])
def test_inner_splits_stay_inside_the_training_rows(open_set):
    groups = np.arange(200) // 2
    y, train = groups % 10, np.arange(40, 200)
    for inner in inner_splits(train, y, groups, open_set):
        assert {*inner.train, *inner.test} == set(train)
        assert not set(groups[inner.train]) & set(groups[inner.test])
        assert len(set(y[inner.train])) == (8 if open_set else 10)


@pytest.mark.parametrize("named", [(), ("0",)])
def test_folders_that_look_like_people_stay_on_one_side(named):
    samples = [s if s.file[-1] in named else s._replace(subject=None) for s in people([3] * 8, 4)]
    for train, test in split(Protocol("gender"), samples):
        assert not {s.file[0] for s in train} & {s.file[0] for s in test}


def test_people_are_only_said_to_be_apart_if_all_are_named():
    samples = [s._replace(file=s.file.replace("/", "-")) for s in people([3] * 8, 4)]
    samples[0], protocol = samples[0]._replace(subject=None), Protocol("gender")
    assert protocol.describe(protocol.cohort(samples), 4) == "4 folds of images"


def test_marking_only_the_test_images_gives_a_split():
    samples = [s._replace(split="test") if s.file[0] in "07" else s for s in people([2] * 8, 4)]
    ((train, test),) = split(Protocol("gender"), samples)
    assert (len(train), {s.subject for s in test}) == (12, {"p0", "p7"})
