"""The worker's main job: from a request to a first, quick snapshot, and then to ever better ones."""

import time
from collections.abc import Generator, Iterator
from dataclasses import replace

import numpy as np

from gradviz.engine import drift
from gradviz.engine.advice import advise
from gradviz.engine.ensemble import Ensemble, run_ensemble
from gradviz.engine.history import History, begin, train_in_chunks
from gradviz.engine.pictures.mesh import build_mesh
from gradviz.engine.pictures.section import Section
from gradviz.engine.pictures.surface import affordable, profile, survey
from gradviz.engine.pictures.trace import EVERY_STEP, detailed_trace, measure_curve, quick_trace
from gradviz.engine.plan import Plan, name_of, plan_runs
from gradviz.engine.theory import Theory, is_covered, limits_of
from gradviz.viewmodel.rates import rate_range
from gradviz.viewmodel.snapshot import Request, Snapshot, Trained
from gradviz.viewmodel.staging import set_stage

_FIRST_PICTURE = 0.015  # seconds of training before it, and between later ones
_NEXT_PICTURE = 0.12
# For each fineness: the work to spend, and the most points of a surface and of a mesh.
_FINENESS = ((6e6, 2_600, 180), (2e8, 40_000, 1_400), (3e9, 40_000, 1_400))
_THINNED_STEPS = 1500  # of a long path, until it is zoomed into
_CURVE_WORK = (4e6, 2e9)


def develop(request: Request, before: Snapshot | None) -> Iterator[Snapshot | None]:
    """Whatever is unchanged since the snapshot before is reused, and an unfinished run goes on."""
    plans = plan_runs(request.experiment)
    known = {run.plan: run for run in before.runs} if before else {}
    trainings = [_Training(plan, known.get(plan)) for plan in plans]
    snapshot, seconds = before, _FIRST_PICTURE
    while True:
        deadline = time.perf_counter() + seconds
        while busy := [training for training in trainings if training.is_busy]:
            for training in busy:
                training.advance()
                yield None
            if time.perf_counter() > deadline:
                break
        snapshot = yield from _compose(request, trainings, snapshot)
        yield snapshot
        if snapshot.progress is None:
            break
        seconds = _NEXT_PICTURE
    if request.hurried:
        return
    for fineness in range(1, len(_FINENESS)):
        finer = yield from _with_scenery(snapshot, fineness)
        if fineness == 1:
            finer = yield from _with_detail(finer)
        if finer is not snapshot:
            snapshot = finer
            yield snapshot


class _Training:
    def __init__(self, plan: Plan, known: Trained | None) -> None:
        self.known = known
        self.history: History = known.history if known else begin(plan)
        self.ensemble: Ensemble | None = known.ensemble if known else None
        self._histories, self._parts, self._ensemble_share = train_in_chunks(self.history), run_ensemble(plan), 0.0

    @property
    def is_busy(self) -> bool:
        return self.history.status == "running" or (self.history.plan.repeats > 1 and self.ensemble is None)

    @property
    def progress(self) -> float:
        plan = self.history.plan
        share = self._ensemble_share if plan.repeats > 1 else self.history.updates / max(1, plan.updates)
        return share if self.is_busy else 1.0

    def advance(self) -> None:
        if self.history.status == "running":
            self.history = next(self._histories)
            if self.history.status == "running":
                return
        if self.is_busy:
            part = next(self._parts)
            self.ensemble, self._ensemble_share = (part, 1.0) if isinstance(part, Ensemble) else (None, part)

    def trained(self, name: str, measure: str) -> Generator[None, None, Trained]:
        history, known, plan = self.history, self.known, self.history.plan
        if not (known and known.history is history and known.made_for[:2] == (name, measure)):
            trace = quick_trace(history)
            curve = yield from measure_curve(plan, trace, measure, _CURVE_WORK[0])
            theory = Theory(plan) if is_covered(plan) else None
            limits, advice = limits_of(plan, quick=True), advise(name, history)
            known = Trained(
                history, trace, curve, rate_range(plan, limits), None, theory, None, limits, advice, (name, measure)
            )
        if self.ensemble is not known.ensemble and self.ensemble:
            moments = known.theory.predict(self.ensemble.updates) if known.theory else []
            losses = np.array([m.loss for m in moments]) if moments and moments[0].loss is not None else None
            known = replace(known, ensemble=self.ensemble, predicted_losses=losses)
        self.known = known
        return known


def _compose(request: Request, trainings: list[_Training], before: Snapshot | None) -> Generator[None, None, Snapshot]:
    experiment, look, runs = request.experiment, request.look, []
    for index, training in enumerate(trainings):
        runs.append((yield from training.trained(name_of(experiment, index), look.curve)))
    selected = min(look.selected, len(runs) - 1)
    problem, stage = runs[selected].plan.problem, set_stage(request, runs, selected, before)
    _ = drift.at_rest(problem).optimum_loss  # a pass over all rows, which the views must find done
    alike = before if before and before.plans[before.selected].problem is problem else None
    section = None
    if alike and alike.request.look.features == look.features:
        section = alike.section
    elif not problem.variables:
        # While points are edited the axes stay, though other features may have become more telling.
        held = before.section if before and request.dragging else None
        section = Section(problem, (held.features[0], held.features[-1]) if held else look.features)
    is_busy = any(training.is_busy for training in trainings)
    progress = float(np.mean([training.progress for training in trainings])) if is_busy else None
    snapshot = Snapshot(request, tuple(runs), selected, stage, section, fineness=(-1, -1), progress=progress)
    if alike and alike.stage.plane is stage.plane and np.array_equal(alike.stage.shift, stage.shift):
        flat, solid = -1, -1
        if alike.rect == snapshot.rect:
            snapshot, flat = replace(snapshot, surface=alike.surface, profile=alike.profile), alike.fineness[0]
        if (alike.stage.frame, alike.stage.heights) == (stage.frame, stage.heights):
            snapshot, solid = replace(snapshot, mesh=alike.mesh), alike.fineness[1]
        snapshot = replace(snapshot, fineness=(flat, solid))
    return (yield from _with_scenery(snapshot, 0))


def _with_scenery(snapshot: Snapshot, fineness: int) -> Generator[None, None, Snapshot]:
    """With the surface and the mesh at least so fine, where they are on screen."""
    stage, views = snapshot.stage, snapshot.request.views
    problem = drift.at_rest(snapshot.plans[snapshot.selected].problem)
    work, *most_points = _FINENESS[fineness]
    for which, wanted in enumerate(({"weights", "profile"}, {"surface"} if problem.size > 1 else set())):
        if not wanted & views or snapshot.fineness[which] >= fineness:
            continue
        terrain, points = affordable(problem, stage.plane, stage.shift, work, most_points[which])
        is_best = points == _FINENESS[-1][1 + which] and terrain.rows == problem.rows
        reached = list(snapshot.fineness)
        reached[which] = len(_FINENESS) if is_best else fineness
        snapshot = replace(snapshot, fineness=(reached[0], reached[1]))
        if which:
            snapshot = replace(snapshot, mesh=(yield from build_mesh(terrain, stage.frame, *stage.heights, points)))
        elif problem.size == 1:
            snapshot = replace(snapshot, profile=(yield from profile(terrain, snapshot.rect, points)))
        else:
            snapshot = replace(snapshot, surface=(yield from survey(terrain, snapshot.rect, points)))
    return snapshot


def _with_detail(snapshot: Snapshot) -> Generator[None, None, Snapshot]:
    """With the extremes of long paths, more of them where a view is zoomed in, and full learning curves."""
    request, stage, runs = snapshot.request, snapshot.stage, []
    closeness = stage.frame.size.max() / snapshot.rect.size.max() if request.window else 1.0
    most = _THINNED_STEPS * int(2 ** np.clip(np.log2(closeness) // 1, 0, 4))
    for run in snapshot.runs:
        history, plan = run.history, run.plan
        is_whole = len(run.trace.updates) > history.updates
        made_for = (*run.made_for[:2], most, request.span, stage.plane.axes.tobytes())
        if run.made_for == made_for or (is_whole and run.curve.trace is run.trace):
            runs.append(run)
            continue
        trace = quick_trace(history)
        # A run with another model has its own weights, and so no place on this plane.
        axes = stage.plane.axes if plan.problem.size == len(stage.shift) else np.eye(2, plan.problem.size)
        if len(trace.updates) <= history.updates and history.stride > 1:
            trace = trace.thinned(_THINNED_STEPS // 3).merged(
                (yield from detailed_trace(history, axes, 0, history.updates, most))
            )
        curve = yield from measure_curve(plan, trace, request.look.curve, _CURVE_WORK[1])
        if request.span:
            per_unit = request.look.updates_per_unit(plan)
            first, last = (int(np.clip(end * per_unit + k, 0, history.updates)) for k, end in enumerate(request.span))
            close = yield from detailed_trace(history, axes, first, last, EVERY_STEP)
            trace = trace.merged(close)
            curve = curve.merged((yield from measure_curve(plan, close, request.look.curve, _CURVE_WORK[1])))
        runs.append(replace(run, trace=trace, curve=curve, made_for=made_for))
    return snapshot if tuple(runs) == snapshot.runs else replace(snapshot, runs=tuple(runs))
