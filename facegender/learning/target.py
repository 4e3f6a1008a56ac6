"""What a model predicts."""

from dataclasses import dataclass

from facegender.raw.manifest import manifest_name


@dataclass(frozen=True)
class Target:
    name: str  # of its folders, and in the config
    column: str  # of the manifest
    people_apart: bool  # a person's photos are all trained on, or all tested on
    has_strangers: bool  # the labels are people, and a new photo may show none of them

    @staticmethod
    def named(name: str) -> "Target":
        """`identity`, or any column of the labels."""
        column = "subject" if name == "identity" else manifest_name(name)
        is_person = column == "subject"
        return Target(name, column, people_apart=not is_person, has_strangers=is_person)


GENDER, IDENTITY = Target.named("gender"), Target.named("identity")
USUAL_TARGETS = (GENDER, IDENTITY)
