import json
from pathlib import Path

import numpy as np
import pytest

from gradviz.cli import main

REFERENCE = Path(__file__).parent / "cases" / "reference"
EXPECTED = json.loads((REFERENCE / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_reference_case_gives_its_figures(name, capsys):
    assert main(["train", str(REFERENCE / f"{name}.toml"), "--json"]) == 0
    runs = json.loads(capsys.readouterr().out)["runs"]
    for run, expected in zip(runs, EXPECTED[name]["runs"], strict=True):
        for key, value in expected.items():
            np.testing.assert_allclose(run[key], value, rtol=0, atol=EXPECTED[name]["tolerance"], err_msg=key)
