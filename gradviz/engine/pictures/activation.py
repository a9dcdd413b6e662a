"""The activation function in use, as a graph."""

from typing import NamedTuple

import numpy as np

from gradviz.engine.arrays import Array
from gradviz.engine.experiment import Data, Model
from gradviz.engine.problem import Problem, problem_for
from gradviz.engine.table import Column, Table

_ONE_INPUT = Data(table=Table((Column("s"), Column("y")), np.array([[0.0, 0.0], [1.0, 1.0]])), scale="none")


class ActivationGraph(NamedTuple):
    name: str
    points: Array


def activation_graph(problem: Problem, reach: float) -> ActivationGraph:
    """From −reach to reach. It is the output of a unit of the same kind with one input and a weight of 1."""
    model, is_network = problem.model, problem.kind == "network"
    coding = problem.coding if problem.kind == "perceptron" else None
    unit = problem_for(_ONE_INPUT, Model(model.kind, False, coding=coding, hidden=(1,), activation=model.activation), 0)
    s = np.sort(np.append(np.linspace(-reach, reach, 121), reach * 1e-9))  # the step stands upright
    names = {"linear": "identity", "perceptron": "step", "network": f"{model.activation}, in the hidden units"}
    outputs = unit.outputs(np.ones(1 + is_network), s[:, None].copy())
    return ActivationGraph(names.get(problem.kind, problem.kind), np.column_stack([s, outputs]))


def rows_on_graph(problem: Problem, weights: Array, rows: Array) -> Array:
    """A neuron's net input and output for some rows."""
    inputs = problem.inputs[rows]
    return np.column_stack([inputs @ weights, problem.outputs(weights, inputs)])
