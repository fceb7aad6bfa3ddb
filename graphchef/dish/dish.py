"""`Dish`: a trained network with all that it needs to run, and its file."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import safetensors
import safetensors.numpy
import torch

from graphchef.arrays import Array
from graphchef.colours import Colours
from graphchef.data.encoding import Encoding, Feature
from graphchef.data.graphs import Graphs
from graphchef.dish.inputs import Inputs
from graphchef.dish.network import Network, Output, Shape
from graphchef.errors import GraphChefError
from graphchef.files import write_atomically
from graphchef.scaling import Scaling


@dataclass(frozen=True, eq=False, repr=False)
class Dish:
    """A trained dish GNN. It rests on the CPU, wherever it was trained."""

    network: Network
    scaling: Scaling
    encoding: Encoding
    classes: tuple[str, ...]
    epochs: int  # how many it ran for
    validation_loss: float

    @property
    def shape(self) -> Shape:
        return self.network.shape

    def run(self, colours: Colours) -> tuple[list[Array], Array]:
        """Each layer's state per colour, and instances x `classes` of probabilities."""
        like = next(self.network.parameters())
        with torch.no_grad(), one_thread():
            inputs = Inputs(colours, self.shape.depth, self.scaling, like)
            output: Output = self.network.eval()(inputs, like.new_zeros(len(colours.graphs)))
        return [each.argmax(dim=1).numpy() for each in output.states], output.logits.softmax(dim=1).numpy()

    def predict_proba(self, graphs: Graphs) -> Array:
        return self.run(Colours(graphs, self.encoding))[1]

    def save(self, path: Path) -> None:
        arrays = {f"network.{name}": value.numpy() for name, value in self.network.state_dict().items()}
        arrays |= {f"scaling.{name}": value for name, value in asdict(self.scaling).items()}
        facts = {
            "shape": asdict(self.shape),
            "encoding": asdict(self.encoding),
            "classes": self.classes,
            "epochs": self.epochs,
            "validation_loss": self.validation_loss,
        }
        write_atomically(path, safetensors.numpy.save(arrays, metadata={"dish": json.dumps(facts)}))

    @classmethod
    def load(cls, path: Path) -> Dish:
        try:
            with safetensors.safe_open(path, framework="numpy") as file:
                facts = json.loads(file.metadata()["dish"])
            arrays = safetensors.numpy.load_file(path)
            network = Network(Shape(**facts["shape"] | {"states": tuple(facts["shape"]["states"])}))
            network.load_state_dict(
                {key: torch.tensor(arrays[f"network.{key}"]) for key in network.state_dict()}
            )
            return cls(
                network,
                Scaling(*(arrays[f"scaling.{name}"] for name in ("centre", "spread", "gaps"))),
                _encoding(**facts["encoding"]),
                tuple(facts["classes"]),
                facts["epochs"],
                facts["validation_loss"],
            )
        except (safetensors.SafetensorError, OSError, KeyError, TypeError, ValueError, RuntimeError) as error:
            raise GraphChefError(f"{path} is not a whole dish network. Train again with --force.") from error

    def __repr__(self) -> str:
        return f"Dish(layers={self.shape.depth}, states={self.shape.states}, epochs={self.epochs})"


@contextmanager
def one_thread() -> Iterator[None]:
    """Threads change the order of sums, so a seed reproduces only at a fixed number of them."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _encoding(features: list[dict[str, Any]], edge_types: dict[str, Any] | None, **rest: Any) -> Encoding:
    rest["reading"] = tuple(map(tuple, rest.get("reading", ())))

    def feature(fields: dict[str, Any]) -> Feature:
        return Feature(fields["name"], fields["kind"], tuple(fields["categories"]), fields["complete"])

    return Encoding(
        tuple(map(feature, features)), edge_types=feature(edge_types) if edge_types else None, **rest
    )
