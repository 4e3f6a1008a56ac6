"""`facegender init`: a config to edit."""

from pathlib import Path

from facegender.commands.run import workflow_folder
from facegender.errors import InputError
from facegender.files.storage import write_text


def run() -> None:
    config = Path("config.yaml")
    if config.exists():
        raise InputError("config.yaml is already here; move it away to start afresh")
    write_text(config, (workflow_folder() / config).read_text("utf-8"))
    print("Wrote config.yaml. Set images and labels in it, then: facegender run --cores 4")
