"""A tall table's logistic optimum, which starts from that of a sample of its rows."""

import numpy as np
from sklearn.linear_model import LogisticRegression

import gradviz
from gradviz import Experiment, Model, Run


def optimum_of(inputs, targets):
    experiment = Experiment(gradviz.from_arrays(inputs, targets), Model("logistic"), (Run(updates=1),))
    return gradviz.train(experiment)[0].optimum_original


def test_it_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    inputs = random.standard_normal((30_000, 3))
    targets = inputs @ [1, -2, 0.5] + 0.3 + random.logistic(size=len(inputs)) > 0
    peer = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-12).fit(inputs, targets)
    np.testing.assert_allclose(optimum_of(inputs, targets), [*peer.intercept_, *peer.coef_[0]], rtol=1e-6)


def test_separable_classes_have_none():
    inputs = np.random.default_rng(0).standard_normal((30_000, 2))
    assert optimum_of(inputs, inputs[:, 0] > 0) is None
