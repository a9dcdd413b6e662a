"""Learning curves, with the figures at the cursor. An ensemble adds its mean, its band and the prediction."""

import numpy as np

from gradviz.engine import drift
from gradviz.engine.arrays import Array
from gradviz.engine.pictures.geometry import Rect
from gradviz.engine.pictures.trace import curve_measures
from gradviz.viewmodel import figures
from gradviz.viewmodel.moment import Moment
from gradviz.viewmodel.session import Session
from gradviz.viewmodel.snapshot import Snapshot
from gradviz.views.kit.numbers import number
from gradviz.views.kit.plot import COUNTING, Plot
from gradviz.views.kit.scales import lifted, span_of
from gradviz.views.kit.shapes import Area, Dots, Entry, Key, Label, Shape, Stroke
from gradviz.views.kit.view import View

_MEASURES = {"loss": "loss", "likelihood": "log-likelihood", "mistakes": "mistakes"}

_SCALES = {(False, False): "linear", (False, True): "log loss", (True, False): "log time", (True, True): "both log"}


class LearningCurve(View):
    name = "curve"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plot = self.add(Plot())
        self.measure_choice = self.add_choice("What the curves show", lambda value: session.set_look(curve=value))
        self.scale_choice = self.add_choice(
            "Linear or logarithmic axes", lambda v: session.set_look(log_time=v[0], log=v[1])
        )
        self.plot.clicked.connect(lambda point: session.playback.seek(self._position(float(point[0]))))
        self._measure, self._log, self._log_time = "loss", False, False
        self.plot.viewport().setToolTip("Click to move the cursor. Scroll to zoom. Double-click to reset.")
        self._home: tuple[Snapshot | None, tuple[object, ...], Rect] = (None, (), Rect(0, 1, 0, 1))

    def draw(self, snapshot: Snapshot) -> None:
        session, own, plot, theme = self.session, self.session.selected, self.plot, self.look_style.theme
        measures = curve_measures(own.plan)
        self._measure = snapshot.request.look.curve if snapshot.request.look.curve in measures else "loss"
        moments = [moment for moment in session.moments if self._measure in curve_measures(moment.plan)]
        can_be_log = self._measure == "loss" and all(moment.trained.curve.losses.min() >= 0 for moment in moments)
        self._log = session.look.log and can_be_log
        self.measure_choice.offer({name: _MEASURES[name] for name in measures}, self._measure)

        lowest = drift.at_rest(own.problem).optimum_loss if self._measure != "mistakes" else None
        if lowest is not None and self._measure == "likelihood":
            lowest /= -own.problem.row_share
        settings = (self._log, session.look.log_time, session.look.align, plot.box.size())
        if self._home[0] is not snapshot or self._home[1] != settings:
            if session.look.log_time is not None:
                self._log_time = session.look.log_time
            elif not snapshot.request.dragging:
                self._log_time = all(self._falls_at_once(moment) for moment in moments or [own])
            wanted, held = self._range(moments or [own], lowest), self._home[2]
            fits = held.encloses(wanted.scaled(0.85))
            holds_still = snapshot.request.dragging and self._home[1] == settings and fits
            self._home = (snapshot, settings, held if holds_still else wanted)
        scales = {axes: text for axes, text in _SCALES.items() if can_be_log or not axes[1]}
        self.scale_choice.offer(scales, (self._log_time, self._log), "log" if self._log or self._log_time else "linear")
        counts = (
            COUNTING if session.look.align == "updates" else None,
            COUNTING if self._measure == "mistakes" else None,
        )
        title = "f" if own.problem.variables else _MEASURES[self._measure]
        plot.label(session.look.align, title, (self._log_time, self._log), counts)
        rect = plot.frame(self._home[2])
        session.set_viewport(span=(self._position(rect.left), self._position(rect.right)) if plot.is_zoomed else None)

        shapes, entries = list[Shape](), list[Entry]()
        if lowest is not None:
            level, word = (
                float(lifted(np.array(lowest), self._log)),
                "maximum" if self._measure == "likelihood" else "minimum",
            )
            shapes.append(Stroke(rect.across(level), theme.muted, 1, True, name="minimum"))
            shapes.append(
                Label((rect.left, level), f"{word} {number(lowest, 3)}", theme.muted, (0, word == "maximum"), size=0.85)
            )
        for moment in sorted(moments, key=lambda moment: moment.layer):
            shapes += self._curve(moment, rect)
        for moment in moments:
            entries.append(Entry(self._read_out(moment), self.colour(moment)))
            shapes += self._ensemble(moment, rect, entries)
        plot.sheet.shapes = [*shapes, Key(entries, (1, int(self._measure == "likelihood")), name="read-outs")]
        losses_differ = len({(m.problem.kind, m.problem.loss_name, m.problem.coding) for m in moments}) > 1
        self.set_caption(
            "Each model has its own loss: compare their mistakes" * (losses_differ and self._measure == "loss")
        )

    def _falls_at_once(self, moment: Moment) -> bool:
        """Whether nine tenths of the way lie in the first fiftieth of a long timeline."""
        curve, whole = moment.trained.curve, self.session.playback.length * self.session.updates_per_unit(moment.plan)
        early = curve.losses[: curve.trace.until(int(whole / 50))]
        return whole >= 1500 and bool(early.min() <= 0.1 * curve.losses[0] + 0.9 * curve.losses.min())

    @property
    def _earliest(self) -> float:
        """Where update 0 is drawn on a logarithmic axis."""
        return 0.5 * self.session.playback.update_size

    def _position(self, x: float) -> float:
        return 10 ** min(x, 15) if self._log_time else x

    def _values(self, moment: Moment) -> Array:
        return moment.trained.curve.losses if self._measure == "loss" else moment.trained.curve.values

    def _range(self, moments: list[Moment], lowest: float | None) -> Rect:
        """All of each run that stays; of one that runs away, just its first climb."""
        parts = [np.array([] if lowest is None else [lowest])]
        for moment in moments:
            values, ensemble = self._values(moment), moment.trained.ensemble
            ceiling = abs(values[0]) * (1e3 if self._log else 3)
            parts.append(values if moment.history.status != "diverged" else np.clip(values, -ceiling, ceiling))
            if ensemble and self._measure == "loss":
                predicted = moment.trained.predicted_losses
                extras = [ensemble.mean_loss, *ensemble.band, *([] if predicted is None else [predicted])]
                parts.append(np.minimum(np.concatenate(extras), ceiling))
        room = float(np.clip(2.2 * self.look_style.em / max(1.0, self.plot.box.height()), 0.08, 0.5))  # for "minimum"
        bottom, top = span_of(np.concatenate(parts), self._log, room_below=room)
        ends = np.array([self._earliest * self._log_time, max(self.session.playback.length, 2 * self._earliest)])
        left, right = lifted(ends, self._log_time).tolist()
        rect = Rect(left, right + 0.02 * (right - left), bottom, top)
        return rect if self._measure == "likelihood" else self._clear_of_key(rect, moments)

    def _clear_of_key(self, rect: Rect, moments: list[Moment]) -> Rect:
        """With room at the top, where the curves would otherwise run under the read-outs."""
        em, box = self.look_style.em, self.plot.box
        lines = sum(4 if moment.trained.ensemble else 1 for moment in moments)
        depth = min(0.5, (1.25 * lines + 0.6) * em / max(1.0, box.height()))
        edge = rect.right - rect.size[0] * min(
            1.0, (0.5 * max(len(m.name) for m in moments) + 10) * em / max(1.0, box.width())
        )
        highest = rect.bottom
        for moment in moments:
            ensemble, is_lost = moment.trained.ensemble, moment.history.status == "diverged"
            highs = [ensemble.band[1], ensemble.mean_loss, moment.trained.predicted_losses] if ensemble else []
            series = [
                (ensemble.updates, high) for high in highs if ensemble and high is not None and self._measure == "loss"
            ]
            for updates, values in (
                [] if is_lost else [(moment.trained.curve.trace.updates, self._values(moment)), *series]
            ):
                x, y = self._points(moment, updates, values, rect).T
                highest = max(highest, min(rect.top, y[max(0, int(np.searchsorted(x, edge)) - 1) :].max()))
        return rect._replace(top=max(rect.top, rect.bottom + float(highest - rect.bottom) / (1 - depth)))

    def _points(self, moment: Moment, updates: Array, values: Array, rect: Rect) -> Array:
        heights = np.clip(lifted(values, self._log), rect.bottom - rect.size[1], rect.top + 1e6 * rect.size[1])
        times = updates / self.session.updates_per_unit(moment.plan)
        return np.column_stack([np.log10(np.maximum(times, self._earliest)) if self._log_time else times, heights])

    def _curve(self, moment: Moment, rect: Rect) -> list[Shape]:
        trace, colour = moment.trained.curve.trace, self.colour(moment)
        count = trace.until(moment.update)
        updates, values = trace.updates[: count + 1], self._values(moment)[: count + 1]
        now = (
            moment.loss
            if self._measure == "loss" and moment.loss is not None
            else np.interp(moment.update, updates[-2:], values[-2:])
        )
        points = self._points(moment, np.append(updates[:count], moment.update), np.append(values[:count], now), rect)
        width, opacity = (2.2, 1.0) if moment.plan.is_full_batch else (1.4, 0.45 if moment.trained.ensemble else 1.0)
        return [
            Stroke(points, colour, width, name=f"curve {moment.index}", opacity=opacity),
            Dots(points[-1], colour, 8),
        ]

    def _ensemble(self, moment: Moment, rect: Rect, entries: list[Entry]) -> list[Shape]:
        ensemble, predicted = moment.trained.ensemble, moment.trained.predicted_losses
        if ensemble is None or self._measure != "loss":
            return []
        colour, ink = self.colour(moment), self.look_style.theme.ink
        count = int(np.searchsorted(ensemble.updates, moment.wanted_update, "right"))
        low, high, mean, median = (
            self._points(moment, ensemble.updates[:count], values[:count], rect)
            for values in (*ensemble.band, ensemble.mean_loss, ensemble.median_loss)
        )
        shapes: list[Shape] = [
            Area(np.vstack([low, high[::-1]]), colour, opacity=0.16, name="band"),
            Stroke(median, colour, 1.3, dashed=True, name="median"),
            Stroke(mean, colour, 3, name="ensemble mean"),
        ]
        entries.append(Entry(f"mean of {moment.plan.repeats:,}: {number(ensemble.mean_loss[count - 1], 3)}", colour))
        entries.append(Entry("median, 10–90% band", colour, "dashes"))
        if predicted is not None and moment.trained.theory:
            shapes.append(
                Stroke(self._points(moment, ensemble.updates, predicted, rect), ink, 1.5, True, name="prediction")
            )
            word = "approximate" if moment.trained.theory.caveat else "exact"
            entries.append(Entry(f"{word} theory: {number(predicted[count - 1], 3)}", ink, "dashes"))
        return shapes

    def _read_out(self, moment: Moment) -> str:
        score = figures.score(self.session, moment)
        if score is None:
            return moment.name
        value = -score.loss / moment.problem.row_share if self._measure == "likelihood" else score.loss
        parts = [f"{score.mistakes:,} wrong" if self._measure == "mistakes" else number(value, 3)]
        if score.mistakes is not None:
            right = 1 - score.mistakes / moment.problem.rows
            parts.append(f"{min(right, 0.99 if score.mistakes else 1):.0%} right")
        return f"{moment.name}: {', '.join(parts)}"
