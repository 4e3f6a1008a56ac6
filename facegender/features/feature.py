"""The base of all fixed features."""

from dataclasses import dataclass
from typing import Any, ClassVar

from facegender.numerics.step import ImageStep


@dataclass
class Feature(ImageStep):
    """`transform` gives (n, d) values in the smallest type that holds them."""

    pretrained: ClassVar[bool] = False
    usual_preprocess: ClassVar[dict[str, Any]] = {}  # where a recipe gives none

    def check(self, size: int, colour: bool) -> None:
        """Raise ValueError if images of this kind cannot be described, before any work starts."""

    def require(self) -> None:
        """Raise InputError, naming the install command, if a package is missing."""

    def outside_files(self) -> str | None:
        """A folder whose content the result depends on."""
        return None
