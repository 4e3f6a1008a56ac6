"""The training loop. An epoch depends only on the state before it, so a killed run resumes."""

import copy
import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from facegender.features.recogniser import view
from facegender.files.storage import written
from facegender.network.disturb import disturbed
from facegender.network.lessons import UNLABELLED, Lessons
from facegender.network.muon import Muon
from facegender.network.shape import FULL_SIDE, FaceNetwork
from facegender.numerics.arrays import Array
from facegender.numerics.devices import chosen_device, has_bfloat16
from facegender.numerics.threads import blocks

BATCH = 128
SMOOTHING = 0.1
WARM_UP = 0.02
SIDES = ((0.3, 48), (0.65, 64), (1.0, FULL_SIDE))  # until this share of the epochs, this side


class Trainer:
    def __init__(self, lessons: Lessons, epochs: int, seed: int) -> None:
        self.lessons, self.epochs, self.seed = lessons, epochs, seed
        self.device = chosen_device()
        torch.manual_seed(seed)
        self.network = FaceNetwork(lessons.head_sizes)
        self.network.to(self.device, memory_format=torch.channels_last)
        kernels = [p for p in self.network.trunk.parameters() if p.ndim == 4]
        others = [p for p in self.network.parameters() if not any(p is k for k in kernels)]
        self.optimisers = [
            Muon(kernels, lr=0.02, weight_decay=0.04),
            torch.optim.AdamW(others, lr=0.006, weight_decay=0.01),
        ]
        self.history: list[dict[str, float]] = []
        self.best: dict[str, Tensor] = {}

    def run(self, checkpoint: Path, say: Callable[[str], None]) -> None:
        """Train on from `checkpoint`, if it is there. `best` ends as the weights to keep."""
        if checkpoint.exists():
            self._restore(torch.load(checkpoint, self.device))
            say(f"Resuming after epoch {len(self.history)} of {self.epochs}")
        for epoch in range(len(self.history), self.epochs):
            start = time.perf_counter()
            self._train(epoch)
            measures = self._judge(self._side(epoch))
            rivals = [past["loss"] for past in self.history if past["side"] == measures["side"]]
            if measures["loss"] <= min(rivals, default=math.inf):
                self.best = copy.deepcopy(self.network.state_dict())
            self.history.append(measures | {"seconds": time.perf_counter() - start})
            with written(checkpoint) as scratch:
                torch.save(self._state(), scratch)
            say(self._progress())

    def _side(self, epoch: int) -> int:
        return next(side for until, side in SIDES if (epoch + 1) / self.epochs <= until)

    def _train(self, epoch: int) -> None:
        self.network.train()
        random = np.random.default_rng([self.seed, epoch])
        order = random.permutation(self.lessons.train)
        batches = np.array_split(order, math.ceil(len(order) / BATCH))
        for number, rows in enumerate(batches):
            done = (epoch + (number + 0.5) / len(batches)) / self.epochs
            faces = [disturbed(self.lessons.crops[row], random) for row in rows]
            self._loss(self._outputs(faces, self._side(epoch)), rows).backward()
            for optimiser in self.optimisers:
                rate = optimiser.defaults["lr"] * min(done / WARM_UP, 1 - done)
                optimiser.param_groups[0]["lr"] = rate
                with self._precision():
                    optimiser.step()
                optimiser.zero_grad()

    def _outputs(self, faces: list[Array], side: int) -> list[Tensor]:
        """Each head's values."""
        pixels = torch.from_numpy(np.stack(faces)).to(self.device).permute(0, 3, 1, 2).float()
        with self._precision():
            return [output.float() for output in self.network(pixels, side)[1:]]

    def _precision(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, has_bfloat16(self.device))

    def _loss(self, outputs: list[Tensor], rows: Array) -> Tensor:
        def taught(values: Array) -> Tensor:
            return torch.from_numpy(values[rows]).to(self.device)

        heads, losses = iter(outputs), []
        for imitation in self.lessons.imitations:
            cosines = functional.cosine_similarity(next(heads), taught(imitation.embeddings))
            losses.append(imitation.weight * (1 - cosines).mean())
        for labelling in self.lessons.labellings:
            targets = taught(labelling.targets)  # an unlabelled face has zeros, which stay so
            smoothed = targets.lerp(targets.mean(1, keepdim=True), SMOOTHING)
            losses.append(labelling.weight * functional.cross_entropy(next(heads), smoothed))
        return torch.stack(losses).sum()

    @torch.no_grad()  # type: ignore[untyped-decorator]
    def _judge(self, side: int) -> dict[str, float]:
        """The loss and each column's accuracy, on the faces held back."""
        self.network.eval()
        rows = self.lessons.held_back
        parts = [
            self._outputs([view(crop) for crop in self.lessons.crops[rows[block]]], side)
            for block in blocks(len(rows), BATCH)
        ]
        outputs = [torch.cat(head) for head in zip(*parts, strict=True)]
        measures = {"side": side, "loss": self._loss(outputs, rows).item()}
        label_heads = outputs[len(self.lessons.imitations) :]
        for logits, labelling in zip(label_heads, self.lessons.labellings, strict=True):
            y = labelling.y[rows]
            right = (logits.argmax(1).cpu().numpy() == y).sum()
            measures[f"{labelling.column} accuracy"] = float(
                right / max((y != UNLABELLED).sum(), 1)
            )
        return measures

    def _progress(self) -> str:
        last, done = self.history[-1], len(self.history)
        work_left = sum(self._side(epoch) ** 2 for epoch in range(done, self.epochs))
        minutes = last["seconds"] * work_left / last["side"] ** 2 / 60
        scores = "".join(f", {k} {v:.1%}" for k, v in last.items() if k.endswith(" accuracy"))
        return (
            f"Epoch {done} of {self.epochs}: held-back loss {last['loss']:.3f}{scores}; "
            f"about {minutes:.0f} min left"
        )

    def _state(self) -> dict[str, Any]:
        parts = [part.state_dict() for part in (self.network, *self.optimisers)]
        return {"parts": parts, "history": self.history, "best": self.best}

    def _restore(self, state: dict[str, Any]) -> None:
        for part, saved in zip((self.network, *self.optimisers), state["parts"], strict=True):
            part.load_state_dict(saved)
        self.history, self.best = state["history"], state["best"]
