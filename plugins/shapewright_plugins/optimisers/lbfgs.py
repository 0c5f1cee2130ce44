import attrs

import shapewright as sw
from shapewright import Array
from shapewright.runtime import one_blas_thread


@attrs.frozen
class LBFGS(sw.Optimiser):
    """scipy's L-BFGS-B. Stops when a step gains less than `tolerance` of the starting value."""

    name = "lbfgs"
    iterations: int = sw.option(1000)
    tolerance: float = sw.option(1e-9)

    def minimise(self, objective: sw.Objective, start: Array) -> sw.Minimum:
        from scipy.optimize import minimize

        # scipy's test of the gain is absolute for values below 1, so it would depend on the unit.
        scale = abs(objective(start)[0]) or 1.0

        def scaled(x: Array) -> tuple[float, Array]:
            value, gradient = objective(x)
            return value / scale, gradient / scale

        options = {"maxiter": self.iterations, "ftol": self.tolerance, "gtol": 0}
        with one_blas_thread():
            found = minimize(scaled, start, jac=True, method="L-BFGS-B", options=options)
        return sw.Minimum(found.x, found.fun * scale, found.nit, found.status != 1)
