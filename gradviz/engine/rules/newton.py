"""Newton's rule: step to the bottom of the quadratic that matches the surface here."""

from math import copysign, hypot, sqrt
from typing import NamedTuple

from gradviz.engine.arrays import Array
from gradviz.engine.compiling import inline
from gradviz.engine.rules.base import SECOND_ORDER, register

_FLAT = 1e-13  # a curvature this small beside that of its own weights is rounding: H⁺ leaves it out


class Newton(NamedTuple):
    pass


@register(
    "newton",
    "Newton",
    Newton,
    SECOND_ORDER,
    equations=("Δw = −{η}·{H⁺g}",),
    auto_rate=lambda rule, scales: 1.0,
    kinds=("linear", "logistic", "function"),
    batch_is_fixed=True,
    usual_updates=12,
)
def newton(rule: Newton, g: Array, matrices: Array, rate: float, step: Array) -> None:
    """The step is −ηH⁺g: along each eigenvector of the Hessian H, the slope over the curvature."""
    hessian, vectors = matrices[0], matrices[1]
    for i in range(g.size):
        step[i] = abs(hessian[i, i])  # kept here until the flat directions are known
    _diagonalise(hessian, vectors)
    for k in range(g.size):
        slope = usual = 0.0
        for i in range(g.size):
            slope += vectors[k, i] * g[i]
            usual += vectors[k, i] ** 2 * step[i]
        hessian[k, k] = 0.0 if abs(hessian[k, k]) <= _FLAT * usual else slope / hessian[k, k]
    for i in range(g.size):
        step[i] = 0.0
        for k in range(g.size):
            step[i] -= rate * hessian[k, k] * vectors[k, i]


@inline
def _diagonalise(a: Array, vectors: Array) -> None:
    """Jacobi's rotations leave eigenvalues on a's diagonal. Badly scaled inputs cost them no accuracy."""
    size = len(a)
    for i in range(size):
        for j in range(size):
            vectors[i, j] = i == j
    for _sweep in range(40):
        rotated = False
        for p in range(size):
            for q in range(p + 1, size):
                if not abs(a[p, q]) > 1e-17 * sqrt(abs(a[p, p])) * sqrt(abs(a[q, q])):
                    continue
                rotated = True
                cotangent = (a[q, q] - a[p, p]) / (2 * a[p, q])
                tangent = copysign(1.0, cotangent) / (abs(cotangent) + hypot(cotangent, 1.0))
                c = 1 / hypot(tangent, 1.0)
                s = tangent * c
                for i in range(size):
                    a[i, p], a[i, q] = c * a[i, p] - s * a[i, q], s * a[i, p] + c * a[i, q]
                for i in range(size):
                    a[p, i], a[q, i] = c * a[p, i] - s * a[q, i], s * a[p, i] + c * a[q, i]
                    along_p, along_q = vectors[p, i], vectors[q, i]
                    vectors[p, i], vectors[q, i] = c * along_p - s * along_q, s * along_p + c * along_q
                a[p, q] = a[q, p] = 0.0
        if not rotated:
            return
