"""The card that travels with a model."""

import json
from textwrap import wrap

from facegender.learning.recipe import Json

INTENDED_USE = (
    "Study and comparison of face classifiers, on photos like its training data. The model "
    "predicts a data set's label from appearance. It cannot know a person's gender or prove who "
    "they are, it errs more on people unlike those it was trained on, and it must not be used to "
    "make decisions about anyone."
)


def card_text(description: Json) -> str:
    card = description["card"]
    data = {
        "images": card["images"],
        "people": card["people"],
        "labels": len(description["classes"]),
    }
    settings = {"run": card["settings"], "recipe": description["recipe"]}
    settings["chosen by auto"] = {
        ".".join(filter(None, (row["branch"], row["step"], row["option"]))): row["value"]
        for row in card.get("chosen", [])
        if row["stored"]
    }
    # The user's own words stand only in indented blocks, where Markdown leaves them as text.
    return f"""# Model card: {card["method"]}, for {description["target"]}

## Intended use

{INTENDED_USE}

The folder holds features of the training faces. Share it only as you would share the photos.

## Measured accuracy

Accuracy {_score(card, "accuracy", "accuracy")}, balanced accuracy \
{_score(card, "balanced_accuracy", "balanced")}, on images that were not trained on: \
{card["protocol"]}.
{_naming(card)}\
{_caveats(card.get("caveats", []))}
## Data

{_indented(data | {"source": card["settings"]["images"], "fingerprint": card["fingerprint"]})}

## Settings

Model format {description["format"]}, written by facegender {card["version"]}.

{_indented(settings)}
"""


def _score(card: Json, name: str, prefix: str) -> str:
    """With its 95% interval, which a card of format 1 lacks."""
    ends = [f"{card[end]:.1%}" for end in (f"{prefix}_low", f"{prefix}_high") if end in card]
    return f"{card[name]:.1%}" + (f" (95% interval {' to '.join(ends)})" if ends else "")


def _naming(card: Json) -> str:
    if "named_rightly" not in card:
        return ""
    return (
        f"\nThose figures are for its best guess among the people that it knows. `predict` names "
        f"{card['named_rightly']:.1%} of their photos rightly and {card['named_wrongly']:.1%} "
        f"wrongly, and calls {card['called_unknown']:.1%} unknown. It names "
        f"{card['strangers_named']:.1%} of strangers. It is for sorting photos of people whom you "
        "know, and is not fit for access control or for finding strangers.\n"
    )


def _caveats(sentences: list[str]) -> str:
    lines = (line for s in sentences for line in wrap(s, 96, subsequent_indent="  "))
    block = "".join(f"    {line}\n" for line in lines)
    return f"\nRead it with these caveats:\n\n{block}" if block else ""


def _indented(values: Json) -> str:
    return "\n".join(
        f"    {line}" for line in json.dumps(values, indent=2, ensure_ascii=False).split("\n")
    )
