"""Figures that several lessons quote."""

import numpy as np

from gradviz.engine.drift import at_rest, losses_at


def close(a, b, within=1e-9):
    return np.allclose(a, b, rtol=0, atol=within)


def wrong(run, update=None):
    return len(run.misclassified if update is None else run.problem.misclassified(run.weights_at(update)))


def excess(run):
    """The loss above the minimum of the moment, after each update."""
    return losses_at(run.history.plan, np.arange(run.updates + 1), run.path()) - at_rest(run.problem).optimum_loss


def first(condition):
    return int(np.flatnonzero(condition)[0])


def distances(run):
    return np.linalg.norm(run.path() - run.problem.optimum, axis=1)


def moves_in_every_epoch(run):
    steps = np.abs(np.diff(run.path(), axis=0)).sum(axis=1)
    return steps[: run.epochs * run.history.plan.per_epoch].reshape(run.epochs, -1).any(axis=1).all()


def is_separable(problem):
    from scipy.optimize import linprog

    signed = problem.inputs * (2 * problem.labels - 1)[:, None]
    return linprog(np.zeros(signed.shape[1]), -signed, -np.ones(problem.rows), bounds=(None, None)).success


def steps_by(run, rule):
    """Whether each of the first updates is the rate times the mean of `rule(x, t, y)` over its rows."""
    problem = run.problem
    for done in range(min(run.updates, 12)):
        before, after, rows = run.history.update_after(done)
        x = problem.inputs[rows]
        step = rule(x, problem.targets[rows], problem.outputs(before[0], x)).mean(axis=0)
        if not close(after[0] - before[0], run.rate * step):
            return False
    return True


def follows_delta_rule(run):
    return steps_by(run, lambda x, t, y: (t - y) * x)
