import os
import subprocess
import sys

import numpy as np
import polysoda
import pytest

# JAX would take three quarters of the GPU for itself.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

DECAY = """
void rhs(double t, const double *y, const double *p, double *f)
{
    f[0] = -p[0] * y[0];
    f[1] = -p[1] * y[1];
}"""


@pytest.fixture(scope="session")
def decay():
    """y[i] = y0[i] exp(-p[i] t)."""
    return polysoda.Model.from_c(DECAY, 2, 2, state_names=["a", "b"], param_names=["ka", "kb"])


@pytest.fixture(scope="session")
def unavailable():
    """Skips a GPU test, unless POLYSODA_REQUIRE_GPU says that it must run."""
    return pytest.skip if os.environ.get("POLYSODA_REQUIRE_GPU", "0") in ("", "0") else pytest.fail


@pytest.fixture(scope="session")
def gpu(decay, unavailable):
    report = polysoda.solve(decay, np.ones((0, 2)), [1], [1, 1]).report
    if report.device != "cuda":
        unavailable(report.reason)


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return request.param


@pytest.fixture
def start_python():
    children = []

    def start(*arguments, **options):
        command = [sys.executable, *map(str, arguments)]
        children.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options))
        return children[-1]

    yield start
    for child in children:
        child.kill()
        child.communicate()
