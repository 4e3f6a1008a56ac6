import numpy as np
import pytest

from facegender.errors import ConflictError, InputError
from facegender.learning.folds import inner_splits
from facegender.learning.protocol import Protocol
from facegender.learning.samples import Sample
from facegender.learning.target import GENDER, IDENTITY, Target


def people(sizes, women, target=GENDER):
    samples = []
    for person, size in enumerate(sizes):
        subject, gender = f"p{person}", "female" if person < women else "male"
        label = subject if target.has_strangers else gender
        samples += [
            Sample(f"{person}/{shot}", label, subject, gender, photo=100 * person + shot)
            for shot in range(size)
        ]
    return samples


def in_folders(*folders, each=3):
    """Nameless images. A folder that starts with f holds women."""
    genders = {folder: "female" if folder[0] == "f" else "male" for folder in folders}
    return [Sample(f"{f}/{n}", g, gender=g) for f, g in genders.items() for n in range(each)]


def described(protocol, samples):
    cohort = protocol.cohort(samples)
    return protocol.describe(cohort, len(protocol.splits(cohort)))


def split(protocol, samples):
    cohort = protocol.cohort(samples)
    return [
        ([samples[r] for r in cohort.rows[s.train]], [samples[r] for r in cohort.rows[s.test]])
        for s in protocol.splits(cohort)
    ]


@pytest.mark.parametrize("seed", range(10))
def test_gender_folds_are_stratified_and_keep_people_and_copies_together(seed):
    random = np.random.default_rng(seed)
    samples = people(random.integers(1, 6, 100), women=25)
    for row in random.choice(len(samples), 6):
        samples[row] = samples[row]._replace(photo=samples[row - 7].photo)
    folds = split(Protocol(GENDER, seed=seed), samples)
    assert sorted(s for _, test in folds for s in test) == sorted(samples)
    share = np.mean([s.gender == "female" for s in samples])
    for train, test in folds:
        assert not {s.subject for s in train} & {s.subject for s in test}
        assert not {s.photo for s in train} & {s.photo for s in test}
        assert np.mean([s.gender == "female" for s in test]) == pytest.approx(share, abs=0.06)


def test_fewer_folds_where_a_class_has_fewer_people():
    assert len(split(Protocol(GENDER), people([10] * 40, women=4))) == 4


def test_the_seed_draws_the_folds():
    first, again, other = (split(Protocol(GENDER, seed=s), people([3] * 30, 10)) for s in (1, 1, 2))
    assert first == again != other


def test_each_person_trains_on_k_images_and_no_copy_is_tested():
    samples = [
        s._replace(photo=s.photo - (s.photo % 100 == 1)) for s in people([9] * 6, 3, IDENTITY)
    ]
    draws = split(Protocol(IDENTITY, train_per_subject=5, repeats=7), samples)
    assert len(draws) == 7
    for train, test in draws:
        assert np.unique([s.subject for s in train], return_counts=True)[1].tolist() == [5] * 6
        assert not {s.photo for s in train} & {s.photo for s in test}


@pytest.mark.parametrize(
    ("target", "samples", "cause"),
    [
        (GENDER, people([3] * 6, 0), "one class"),
        (GENDER, people([3] * 6, 1), "only one person is labelled female"),
        (IDENTITY, people([1] * 6 + [5] * 3, 3, IDENTITY), "6 of 9 people have only one image"),
        (IDENTITY, [Sample("a", None)], "no image has a subject"),
        (Target.named("age"), [Sample(f"{n}", f"{n // 2}") for n in range(80)], "40 .*ranges"),
    ],
)
def test_unsupported_targets_name_the_cause(target, samples, cause):
    with pytest.raises(InputError, match=cause):
        Protocol(target).cohort(samples)


def test_a_rare_person_is_left_out_by_name():
    assert Protocol(IDENTITY).cohort(people([1, 4, 4], 1, IDENTITY)).left_out == {
        "0/0": "this person has only one image"
    }


def test_a_given_split_may_not_share_people_unless_asked():
    samples = [
        s._replace(split="test" if s.file.endswith("0") else "train") for s in people([3] * 4, 2)
    ]
    with pytest.raises(InputError, match="p0, p1, p2, p3 on both sides"):
        Protocol(GENDER).cohort(samples)
    leaking = Protocol(GENDER, gender_split="images")
    assert "leaking" in leaking.describe(leaking.cohort(samples), 1)


def test_a_training_copy_of_a_given_test_image_is_left_out():
    samples = [
        s._replace(subject=None, split="test" if s.file.endswith("0") else "train")
        for s in people([3] * 4, 2)
    ]
    samples[1] = samples[1]._replace(photo=samples[0].photo)
    assert list(Protocol(GENDER).cohort(samples).left_out) == ["0/1"]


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
    for train, test in split(Protocol(GENDER), samples):
        assert not {s.file[0] for s in train} & {s.file[0] for s in test}


def test_people_are_only_said_to_be_apart_if_all_are_named():
    samples = [s._replace(file=s.file.replace("/", "-")) for s in people([3] * 8, 4)]
    samples[0], protocol = samples[0]._replace(subject=None), Protocol(GENDER)
    assert protocol.describe(protocol.cohort(samples), 4) == "4 folds of images"


def test_marking_only_the_test_images_gives_a_split():
    samples = [s._replace(split="test") if s.file[0] in "07" else s for s in people([2] * 8, 4)]
    ((train, test),) = split(Protocol(GENDER), samples)
    assert (len(train), {s.subject for s in test}) == (12, {"p0", "p7"})


def test_a_rare_third_label_is_kept_and_costs_no_folds():
    samples = people([2] * 50, 20)
    samples[:4] = [s._replace(label="other") for s in samples[:4]]
    folds = split(Protocol(GENDER), samples)
    assert len(folds) == 5
    assert all("other" in {s.label for s in train} for train, _ in folds)


def test_a_burst_is_one_photo():
    samples = people([5, 4, 4], 1, IDENTITY)
    samples[:5] = [s._replace(photo=0) for s in samples[:5]]
    assert set(Protocol(IDENTITY).cohort(samples).left_out.values()) == {
        "this person's images are all copies of one photo"
    }


def test_drawing_training_images_never_overrules_a_given_split():
    samples = people([4] * 3, 1, IDENTITY)
    samples[0] = samples[0]._replace(split="test")
    with pytest.raises(ConflictError, match=r"train_per_subject .* split column"):
        Protocol(IDENTITY, train_per_subject=2).cohort(samples)


def test_a_person_whose_label_changes_stays_on_one_side():
    samples = [s._replace(label=s.file[-1]) for s in people([3] * 10, 5)]
    folds = split(Protocol(Target.named("expression")), samples)
    assert [len({s.subject for s in test}) for _, test in folds] == [2] * 5


@pytest.mark.parametrize(
    ("folders", "count"),
    [
        (["fa", "fb", "fc", "ma", "mb", "mc"], 6),
        ([f"{g}/0{n}" for g in "fm" for n in range(3)], 6),
        ([f"{g}{n}/{year}" for g in "fm" for n in range(3) for year in (2019, 2020)], 6),
        ([f"{g}/{pose}/{g}{n}" for g in "fm" for pose in ("up", "on", "by") for n in range(4)], 8),
        ([f"{g}/{pose}" for g in "fm" for pose in ("neutral", "smiling", "angry")], None),
        ([f"{g}/{year}" for g in "fm" for year in (2019, 2020, 2021)], None),
        (["fa", "fb", "ma", "mb"], None),
    ],
)
def test_which_folders_are_people(folders, count):
    samples, protocol = in_folders(*folders), Protocol(GENDER)
    assert len(set(protocol.cohort(samples).people)) == (count or len(samples))
    assert ("no folder in both" in described(protocol, samples)) == bool(count)


def test_one_wrong_label_does_not_stop_folders_being_people():
    samples = in_folders(*(f"{g}{n}" for g in "fm" for n in range(5)))
    samples[0] = samples[0]._replace(label="male", gender="male")
    assert len(set(Protocol(GENDER).cohort(samples).groups)) == 10


def test_a_given_split_may_not_divide_a_persons_folder():
    samples = in_folders(*(f"{g}{n}" for g in "fm" for n in range(3)))
    samples[0] = samples[0]._replace(split="test")
    with pytest.raises(InputError, match="the folders f0 on both sides"):
        Protocol(GENDER).cohort(samples)


def test_people_are_counted_alike_when_a_split_lets_them_leak():
    samples, leaking = people([3] * 8, 4), Protocol(GENDER, gender_split="images")
    cohort = leaking.cohort(samples)
    assert (len(set(cohort.people)), len(set(cohort.groups))) == (8, 24)
