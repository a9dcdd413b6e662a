"""Why a run went wrong, in words and numbers, and what would put it right."""

from typing import Any, NamedTuple

from gradviz.engine.defaults import stable_rate
from gradviz.engine.experiment import Run
from gradviz.engine.history import History
from gradviz.engine.plan import plan_run
from gradviz.engine.rules import RULES
from gradviz.engine.theory import limits_of


class Advice(NamedTuple):
    text: str
    offer: str  # the remedy, as a button's label
    changes: dict[str, Any]  # to the run


def safe_rate(history: History) -> float:
    plan = history.plan
    momentum = {"momentum": plan.momentum} if plan.momentum else {}
    auto = Run(rule=plan.rule_name, batch=plan.batch, start=plan.start, updates=1, constants=momentum)
    used = max([plan.rate, *(change.rate for change in plan.changes)])
    return float(f"{min(plan_run(plan.problem, auto).rate, used / 4):.2g}")


def advise(name: str, history: History) -> Advice | None:
    plan, problem = history.plan, history.plan.problem
    if history.status == "diverged":
        rate = safe_rate(history)
        last = plan.changes[-1] if plan.changes and plan.changes[-1].at <= history.updates else None
        changes = {"changes": (*plan.changes[:-1], last.but(rate=rate))} if last else {"rate": rate}
        text = f"{name} diverged by update {history.updates:,}: {_cause(history)}"
        return Advice(text, f"Use rate {rate:g}", changes)
    minimum = problem.optimum_loss if plan.cut_short and history.status == "finished" else None
    if minimum is None or history.loss <= minimum * (1.001 if plan.is_full_batch else 1.25):
        return None
    text = (
        f"{name} stopped at the cap of {history.updates:,} updates, with its loss {history.loss - minimum:.3g} "
        f"above the minimum {minimum:.4g}: the bowl is too narrow for descent. Newton's rule goes straight there."
    )
    newton = RULES["newton"]
    return Advice(
        text,
        "Use Newton",
        {"rule": newton.name, "batch": None, "rate": "auto", "momentum": None, "constants": {}},
    )


def _cause(history: History) -> str:
    plan, problem = history.plan, history.plan.problem
    rate, limits = plan.base_rate(max(0, history.updates - 1)), limits_of(plan, quick=True)
    if limits and limits.own and rate > limits.own:
        if plan.rule_name != "descent":
            return f"its rate {rate:.3g} is above this rule's limit of {limits.own:.3g}."
        if not plan.is_full_batch:
            return (
                f"its rate {rate:.3g} is above the mean-square limit {limits.own:.3g}, "
                "so a large input overshoots by more than its error."
            )
        growth = "" if plan.momentum else f", so each step multiplies the error by {1 - 2 * rate / limits.mean:.3g}"
        return f"its rate {rate:.3g} is above {'2(1 + β)' if plan.momentum else '2'}/λmax = {limits.own:.3g}{growth}."
    if problem.variables and history.loss < problem.loss(plan.start_weights):
        return "the function falls without end this way, or leaves the region where it is defined."
    stable = stable_rate(problem, plan.batch, plan.start_weights)
    return f"at rate {rate:.3g} its steps overshoot and grow; plain descent is safe here near {stable:.2g}."
