"""`tune` times the vector paths, and `generate` follows what it found."""

import json

import pytest

from mumford.algorithms.estimates import NEVER
from mumford.algorithms.planning import plan_module
from mumford.curves import load_curve
from mumford.driver.tuning_records import read_record, record_json
from mumford.harness.vector_tuning import LENGTHS, shortest_batches, time_batches, units_here
from mumford.machine.speeds import FAMILIES
from mumford_core.errors import BadInput
from mumford_core.options import Options

CURVE = load_curve("y^2 = x^3 - 3*x + 5", "2^61 - 1")


def test_a_path_must_beat_the_loop_and_each_later_path():
    ratios = {
        "ifma": (1.2, 0.5, 0.4, 0.4),
        "avx512f": (0.9, 0.9, 0.9, 0.9),
        "avx2": (0.8, 1.1, 0.7, 0.7),
    }
    times = {name: dict(zip(LENGTHS, x, strict=True)) for name, x in ratios.items()}
    assert shortest_batches(times) == {"ifma": 32, "avx512f": 0, "avx2": 64}


def record_with(batches, folder):
    path = folder / "record.json"
    path.write_text(json.dumps(record_json(CURVE, Options(batches=batches), {})))
    return read_record(path)


def test_a_record_replaces_the_estimates_of_its_family_alone(tmp_path):
    def table(options):
        (path,) = plan_module(CURVE, options, ()).vector_paths
        return dict(
            zip(("forced", *(x.name for x in FAMILIES)), path.fewest["MULTIPLES"], strict=True)
        )

    given = Options(features=("avx2",))
    record = record_with({"zen_3": {"avx2": 0}, "skylake": {"avx2": 64}}, tmp_path)
    assert table(given)["zen_3"] < NEVER
    assert table(record.applied(CURVE, given)) == table(given) | {"zen_3": NEVER, "skylake": 64}


@pytest.mark.parametrize(
    ("batches", "cause"),
    [
        ({"zen_9": {}}, "zen_9"),
        ({"zen_3": {"sse": 8}}, "sse"),
        ({"zen_3": {"avx2": -1}}, "batches"),
    ],
)
def test_a_record_with_an_unknown_family_or_path_is_refused(tmp_path, batches, cause):
    with pytest.raises(BadInput, match=cause):
        record_with(batches, tmp_path)


@pytest.mark.thorough
def test_each_unit_of_this_cpu_is_timed_at_each_length():
    options = Options(features=("portable",))
    if not (units := units_here(CURVE, options)):
        pytest.skip("this CPU has no vector unit")
    times = time_batches(CURVE, options)
    assert {name: tuple(x) for name, x in times.items()} == {x.name: LENGTHS for x in units}


@pytest.mark.thorough
def test_no_path_is_timed_where_batches_run_on_a_kummer_surface():
    assert time_batches(load_curve("gaudry-schost"), Options(features=("avx2",))) == {}
