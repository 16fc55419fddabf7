"""Where the C printer looks up the path of kernels."""

import re

from mumford.curves import load_curve


def test_a_loop_looks_the_path_up_once_and_hands_it_to_its_steps(generated):
    source = generated(load_curve("g3-sutherland61"), only=("mul_vartime",))["c.c"]
    bodies = dict(re.findall(r"^\w[^\n(]* c_(\w+)\((.*?)^}", source, re.M | re.S))
    assert bodies["ladder_run"].count("c_path_here()") == 1
    assert "c_ladder_dbl(C, total, path)" in bodies["ladder_run"]
    for step in ("ladder_dbl", "ladder_add"):
        assert "path->" in bodies[step] and "c_path_here()" not in bodies[step]
