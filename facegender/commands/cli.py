"""The `facegender` command."""

import argparse
import sys
from importlib import import_module
from pathlib import Path

from facegender import __version__
from facegender.errors import InputError, plain
from facegender.numerics.threads import pin_libraries

MODEL_HELP = "gender (the ready model), or a folder such as results/orl/models/gender/best"
DETECTOR_HELP = "yunet, a path to its ONNX file, haar or none (default: the model's own)"


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments[:1] == ["run"]:  # everything after it is Snakemake's
        options = {"command": "run", "arguments": arguments[1:]}
    else:
        options = vars(_parser().parse_args(arguments))
        pin_libraries()
    command = options.pop("command")
    try:
        import_module(f"facegender.commands.{command}").run(**options)
    except BrokenPipeError:  # as with `| head`
        sys.stderr.close()
    except (InputError, OSError) as error:
        sys.exit(f"facegender: {plain(error)}")
    except KeyboardInterrupt:
        sys.exit(130)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="facegender", description="Train, apply and examine classifiers of face photos."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("init", help="write a commented config.yaml in this folder")
    commands.add_parser("run", help="run the workflow in this folder; takes Snakemake's options")

    predict = commands.add_parser("predict", help="label every face in files and folders")
    predict.add_argument("model", type=Path, help=MODEL_HELP)
    predict.add_argument("paths", nargs="+", metavar="path", help="images, videos and folders")
    predict.add_argument("--out", type=Path, metavar="FILE", help="write .csv, .parquet or .jsonl")
    predict.add_argument("--draw", type=Path, metavar="DIR", help="write annotated copies here")
    predict.add_argument("--detector", help=DETECTOR_HELP)
    predict.add_argument(
        "--false-accept",
        type=float,
        metavar="SHARE",
        help="identity: the share of strangers that may be named (default: the model's own)",
    )
    predict.add_argument(
        "--min-face", type=int, metavar="PIXELS", help="the smallest face to seek and report"
    )
    predict.add_argument(
        "--every",
        type=float,
        default=1.0,
        metavar="SECONDS",
        help="the time between the frames of a video that are read (default: 1)",
    )

    evaluate = commands.add_parser("evaluate", help="report on a model, or on anyone's answers")
    evaluate.add_argument(
        "subjects",
        nargs="+",
        type=Path,
        metavar="model",
        help=f"{MODEL_HELP}; or tables with the columns file, predicted and, if wanted, confidence",
    )
    evaluate.add_argument("--images", help="for a model: a folder or an archive")
    evaluate.add_argument("--target", help="for tables: the column of the labels that they answer")
    evaluate.add_argument(
        "--columns", nargs="+", default=[], metavar="ROLE=COLUMN", help="as in gender=label"
    )
    evaluate.add_argument("--encoding", help="the code page of the tables, such as big5")
    evaluate.add_argument("--labels", nargs="+", default=[], help="tables (default: folder names)")
    evaluate.add_argument("--label-pattern", metavar="REGEX", help="labels from the images' paths")
    evaluate.add_argument(
        "--gender-values",
        nargs="+",
        default=[],
        metavar="VALUE=GENDER",
        help="as in 0=male 1=female",
    )
    evaluate.add_argument(
        "--max-skipped",
        type=float,
        default=0.3,
        metavar="SHARE",
        help="for a model: stop if a larger share of the images is unusable (default: 0.3)",
    )
    evaluate.add_argument(
        "--out", type=Path, metavar="DIR", help="default: a folder under results/evaluations"
    )
    evaluate.add_argument("--detector", help=DETECTOR_HELP)

    inspect = commands.add_parser("inspect", help="describe any artifact")
    inspect.add_argument("path", type=Path)
    inspect.add_argument("--out", type=Path, metavar="PNG", help="where to write a contact sheet")
    return parser
