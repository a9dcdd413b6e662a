"""Results as JSON, as text for a terminal, and as CSV."""

import csv
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gradviz.engine.advice import advise, safe_rate
from gradviz.engine.errors import InputError
from gradviz.engine.progress import Progress
from gradviz.engine.result import Result, RunResult
from gradviz.files.atomic import atomic_path

HISTORY_ROWS = 1_000_000  # about as many as a spreadsheet holds; longer runs are written at even steps
_NUMBER = re.compile(r"[-+]?[0-9]*\.?[0-9]+")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_BLOCK = 500  # rows between reports of progress
Rows = Iterator[tuple[float, Iterable[Sequence[Any]]]]  # the share done, and some rows


def _strict(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.tolist() if np.isfinite(value).all() else None
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _run_report(run: RunResult, outputs: bool) -> dict[str, Any]:
    names = "name status rate epochs updates weights weights_original loss misclassified"
    report = {name: getattr(run, name) for name in [*names.split(), "optimum_original", "optimum_loss"]}
    limits, advice = run.limits, advise(run.name, run.history)
    report["limits"] = limits and {
        "mean": limits.mean,
        "mean_square": limits.mean_square,
        "mean_square_is_exact": run.problem.mean_square.is_exact,
    }
    if outputs:
        report["outputs"] = None if run.problem.variables else run.outputs
    if advice:
        report["advice"] = advice.text
    if run.status == "diverged":
        report["safe_rate"] = safe_rate(run.history)
    if run.ensemble:
        predicted = run.predicted
        report["ensemble"] = {
            "mean_weights": run.ensemble.mean_weights[-1],
            "mean_loss": run.ensemble.mean_loss[-1],
            "median_loss": run.ensemble.median_loss[-1],
            "diverged": run.ensemble.diverged(),
            "predicted_weights": predicted and predicted.mean,
            "predicted_loss": predicted and predicted.loss,
            "prediction_is_exact": run.theory and run.theory.caveat is None,
        }
    return _strict(report)


def as_json(result: Result, outputs: bool = False) -> str:
    report = {name: getattr(result, name) for name in ("rows", "rows_dropped", "features", "notes")}
    report["classes"] = result[0].problem.classes
    report["runs"] = [_run_report(run, outputs) for run in result]
    return json.dumps(report, allow_nan=False)


def as_text(result: Result, outputs: bool = False) -> str:
    problem = result[0].problem
    lines = [result.experiment.title] if result.experiment.title else []
    if result.rows:
        classes = f" ({' / '.join(problem.classes)})" if problem.classes else ""
        target = ", ".join(problem.dataset.target_names)
        lines.append(f"{result.rows:,} rows: {target}{classes} from {', '.join(result.features)}")
    lines += result.notes
    for run in result:
        lines += ["", *_run_lines(run)]
        if outputs and result.rows:
            lines.append("  outputs  " + " ".join(f"{y:.6g}" for y in run.outputs.ravel()))
    return "\n".join(_CONTROL.sub(" ", line) for line in lines)  # a file's text must not steer the terminal


def _run_lines(run: RunResult) -> Iterator[str]:
    yield f"{run.name}: {run.status} after {run.updates:,} updates ({run.epochs:,} epochs) at rate {run.rate:.4g}"
    if advice := advise(run.name, run.history):
        yield f"  {advice.text} {advice.offer}."
    yield f"  loss {run.loss:.6g}" + ("" if run.optimum_loss is None else f" (minimum {run.optimum_loss:.6g})")
    if (mistakes := run.misclassified) is not None:
        yield f"  {len(mistakes):,} of {run.problem.rows:,} rows misclassified"
    if run.ensemble:
        predicted = run.predicted
        expected = f", predicted {predicted.loss:.6g}" if predicted and predicted.loss is not None else ""
        repeats = f"{run.history.plan.repeats:,} repeats, {run.ensemble.diverged():,} diverged"
        yield f"  {repeats}: mean loss {run.ensemble.mean_loss[-1]:.6g}{expected}"
    columns = {"trained": run.weights, "own units": run.weights_original, "optimum": run.optimum_original}
    shown = {title: weights for title, weights in columns.items() if weights is not None}
    width = max(map(len, run.problem.weight_names))
    yield " " * (width + 2) + "".join(f"{title:>14}" for title in shown)
    for i, name in enumerate(run.problem.weight_names):
        yield f"  {name:<{width}}" + "".join(f"{weights[i]:>14.6g}" for weights in shown.values())


def _history_rows(result: Result) -> Rows:
    every_name = dict.fromkeys(name for run in result for name in run.problem.weight_names)
    names = {name: column for column, name in enumerate(every_name)}
    yield 0.0, [["run", "update", "epoch", "rate", "loss", *names]]
    for place, run in enumerate(result):
        plan = run.history.plan
        columns = [names[name] for name in run.problem.weight_names]
        step = max(1, math.ceil(run.updates * len(result) / HISTORY_ROWS))
        updates = np.unique(np.append(np.arange(0, run.updates, step), run.updates))
        block = max(1, min(_BLOCK, int(2e7 / (run.problem.loss_cost + step * plan.update_cost))))
        for first in range(0, len(updates), block):
            some = updates[first : first + block]
            weights = run.history.weights_of(some)
            cells = np.full((len(some), len(names)), "", object)
            cells[:, columns] = weights
            figures = zip(some.tolist(), run.problem.losses(weights).tolist(), cells.tolist(), strict=True)
            rows = [[run.name, n, n / plan.per_epoch, plan.rate_at(n), loss, *w] for n, loss, w in figures]
            yield (place + first / len(updates)) / len(result), rows


def _weight_rows(result: Result) -> Rows:
    yield 0.0, [["run", "weight", "trained", "in own units", "optimum in own units"]]
    for run in result:
        columns = [run.weights, run.weights_original, run.optimum_original]
        filled = [[""] * run.problem.size if column is None else column.tolist() for column in columns]
        yield 1.0, [[run.name, *row] for row in zip(run.problem.weight_names, *filled, strict=True)]


def _output_rows(result: Result) -> Rows:
    if not result.rows:
        raise InputError("a function has no rows, and so no outputs to write")
    dataset = result[0].problem.dataset
    columns: list[tuple[str, Any]] = list(zip(dataset.features, dataset.inputs.T, strict=True))
    if dataset.classes:
        columns.append((dataset.target_names[0], np.array(dataset.classes, object)[dataset.targets[:, 0].astype(int)]))
    for run in result:
        problem, outputs = run.problem, run.problem.outputs(run.weights)
        for k in range(outputs.shape[1]):
            name, t, y = (
                f"{run.name} {k + 1}" if outputs.shape[1] > 1 else run.name,
                problem.targets[:, k],
                outputs[:, k],
            )
            columns += [(f"{name}: target", t), (f"{name}: output", y), (f"{name}: error", t - y)]
        if problem.classes:
            columns.append((f"{run.name}: class", np.array(problem.classes, object)[problem.decide(outputs)]))
    yield 0.0, [[name for name, _ in columns]]
    for first in range(0, result.rows, _BLOCK):
        yield (
            first / result.rows,
            zip(*(values[first : first + _BLOCK].tolist() for _, values in columns), strict=True),
        )


CSV_KINDS: dict[str, Callable[[Result], Rows]] = {
    "history": _history_rows,
    "weights": _weight_rows,
    "outputs": _output_rows,
}


def _inert(cell: Any) -> Any:
    """A spreadsheet would run text that starts like a formula; an apostrophe keeps it text."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula and not _NUMBER.fullmatch(cell) else cell


def write_csv(result: Result, kind: str, path: Path, progress: Progress = lambda share: None) -> None:
    # With the byte-order mark, Excel reads the names as UTF-8.
    with atomic_path(path) as temporary, temporary.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.writer(file)
        for share, rows in CSV_KINDS[kind](result):
            writer.writerows(map(_inert, row) for row in rows)
            progress(share)
