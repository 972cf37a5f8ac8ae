import re
import runpy
from pathlib import Path

import polysoda
import pytest

ROOT = Path(__file__).parents[3]


def test_the_package_has_the_library_s_version():
    assert f'version = "{polysoda.__version__}"' in (ROOT / "pyproject.toml").read_text()


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/scipy.md"])
def test_the_python_in_a_page_runs(page):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    if "import solve_ivp" in blocks[0]:
        pytest.importorskip("scipy")
    exec("\n".join(blocks), {"__name__": "__main__"})  # noqa: S102


def test_the_sweep_example_draws_its_picture(tmp_path, monkeypatch):
    pytest.importorskip("matplotlib").use("agg")
    monkeypatch.chdir(tmp_path)
    assert runpy.run_path(str(ROOT / "examples/sweep.py"))["result"].ok.all()
    assert (tmp_path / "sweep.png").read_bytes().startswith(b"\x89PNG")
