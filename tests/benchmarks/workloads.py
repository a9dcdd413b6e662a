"""The data, and the training calls that several sections time. Both sides start from arrays and end at weights."""

import numpy as np

import gradviz
from gradviz import Experiment, Model, Run

SHAPES = ((100, 2), (2_500, 4), (100_000, 16), (100_000, 64))
RATE = 0.002


def table(rows, features, kind="linear"):
    random = np.random.default_rng(0)
    inputs = random.standard_normal((rows, features))
    targets = inputs.sum(axis=1) / features**0.5 + 0.5 * random.standard_normal(rows)
    return inputs, targets if kind == "linear" else (targets > 0).astype(float)


def train_neuron(inputs, targets, kind="linear", rate=RATE, **settings):
    run = Run(rate=rate, start=(0.0,) * (inputs.shape[1] + 1), **settings)
    result = gradviz.train(Experiment(gradviz.from_arrays(inputs, targets, scale="none"), Model(kind), (run,)))[0]
    assert result.status == "finished"
    return result


def scikit_learn_sgd(inputs, targets, kind, epochs):
    from sklearn.linear_model import SGDClassifier, SGDRegressor

    settings = {"penalty": None, "learning_rate": "constant", "eta0": RATE, "max_iter": epochs, "tol": None}
    model = SGDRegressor(**settings) if kind == "linear" else SGDClassifier("log_loss", **settings)
    return model.fit(inputs, targets)
