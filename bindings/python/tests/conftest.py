import importlib
import importlib.util
import os
import subprocess
import sys
import types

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
    try:
        polysoda.solve(decay, np.ones((0, 2)), [1], [1, 1], device="cuda")
    except ValueError as error:
        unavailable(str(error))


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return request.param


def adapter(name, device):
    module = importlib.import_module(name)
    if name == "torch":
        return module.Tensor, lambda x: module.tensor(x, device=device), lambda x: x.cpu().numpy()
    if name == "jax":
        return module.Array, lambda x: module.device_put(x, module.devices(device)[0]), np.asarray
    return module.ndarray, module.asarray, getattr(module, "asnumpy", np.asarray)


@pytest.fixture
def array_library(request, unavailable):
    """Gives a library's array type, and copies to and from it, by a name such as torch-cuda."""

    def load(choice):
        name, device = choice.split("-")
        if device == "cuda":
            request.getfixturevalue("gpu")
        if not importlib.util.find_spec(name):
            (unavailable if device == "cuda" else pytest.skip)(f"{name} is not installed")
        kind, put, get = adapter(name, device)
        return types.SimpleNamespace(kind=kind, put=put, get=get, device=device)

    return load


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
