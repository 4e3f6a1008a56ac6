"""What all stages share: settings as dataclass fields, and learned arrays that end in `_`."""

from dataclasses import dataclass, fields
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from annotated_types import Ge, Gt, Lt

from facegender.numerics.arrays import Array

Auto = Literal["auto"]
Count = Annotated[int, Ge(1)]
Positive = Annotated[float, Gt(0), Lt(1e12)]


@dataclass
class Step:
    """A stage in scikit-learn's style, which can be stored as JSON and plain arrays."""

    __pydantic_config__: ClassVar[dict[str, str]] = {"extra": "forbid"}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **settings: Any) -> Self:
        type(self)(**settings)  # refuses unknown names
        vars(self).update(settings)
        return self

    def chosen(self) -> dict[str, Any]:
        """The values that its fit gave to settings that are still `auto`."""
        return {}

    def state(self) -> dict[str, Array]:
        """The learned arrays, by name."""
        return {
            name: np.asarray(value)
            for name, value in vars(self).items()
            if name.endswith("_") and not name.startswith("_")
        }

    def restore(self, state: dict[str, Array]) -> Self:
        """Take back what `state` gave."""
        vars(self).update({name: value for name, value in state.items() if name.endswith("_")})
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        kind = "classifier" if hasattr(self, "predict") else None
        return Tags(estimator_type=kind, target_tags=TargetTags(required=False), requires_fit=False)


@dataclass
class ImageStep(Step):
    """A stage that treats each image alone and learns nothing, so one result serves every fold."""

    def fit(self, images: Array, y: Array | None = None) -> Self:
        return self

    def transform(self, images: Array) -> Array:
        raise NotImplementedError

    def fit_transform(self, images: Array, y: Array | None = None) -> Array:
        return self.transform(images)
