"""The paper's model against perfect codes, against its equations as written, and against its own claims."""

import math
import os
from fractions import Fraction
from functools import cache
from statistics import NormalDist
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import docseam, json_lines

from docseam.cli.forecast import forecast
from docseam.errors import UsageError
from docseam.forecast.codes import class_patterns
from docseam.forecast.simulations import RATES, SIMULATIONS
from docseam.forecast.theory import fewest_keywords, simulate, type_1

NOISE = 0.012  # over three standard errors of a simulated curve
MIDDLE = (RATES >= 0.1) & (RATES <= 0.3)


@cache
def curve(number):
    return SIMULATIONS[number].errors()


def beyond(radius, keywords, rate):
    return sum(math.comb(keywords, d) * rate**d * (1 - rate) ** (keywords - d) for d in range(radius + 1, keywords + 1))


def patterns(keywords, classes):
    period = class_patterns(keywords, classes)
    return period[:, np.arange(keywords) % period.shape[1]] > 0


@pytest.mark.parametrize(
    ("keywords", "classes", "radius"), [(7, 16, 1), (15, 2048, 1), (31, 2**26, 1), (23, 4096, 3), (9, 2, 4), (4, 16, 0)]
)
@pytest.mark.parametrize("rate", [1e-6, 0.1, 0.4])
def test_type_1_is_exact_for_perfect_codes(keywords, classes, radius, rate):
    assert type_1(keywords, classes, rate) == pytest.approx(beyond(radius, keywords, rate), rel=1e-6)


def test_type_1_matches_exact_arithmetic_for_thousands_of_keywords():
    keywords, classes = 3000, 21
    room, right = Fraction(2**keywords, classes), 0
    shell = 1
    for distance in range(keywords // 2):
        taken = min(room, shell)
        shell = shell * (keywords - distance) // (distance + 1)
        right += taken * 9**distance * 11 ** (keywords - distance)
        room -= taken
    assert type_1(keywords, classes, 0.45) == pytest.approx(float(1 - right / 20**keywords), rel=1e-6)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(0, 5000), st.integers(2, 5000), st.floats(0, 0.5), st.floats(0, 0.5))
def test_type_1_rises_with_errors_and_classes_and_ends_at_chance(spare, classes, rate, more):
    keywords = fewest_keywords(classes + 1) + spare
    error = type_1(keywords, classes, rate)
    assert 0 <= error <= min(type_1(keywords, classes, rate + more), type_1(keywords, classes + 1, rate)) + 1e-8
    assert type_1(keywords + 1, classes, rate) <= error + 1e-8
    assert type_1(keywords, classes, 0.5) == pytest.approx(1 - 1 / classes)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.integers(0, 40), st.integers(2, 70))
def test_every_class_has_its_own_pattern(spare, classes):
    assert len(np.unique(patterns(fewest_keywords(classes) + spare, classes), axis=0)) == classes


@pytest.mark.parametrize(("keywords", "classes"), [(7, 16), (4, 4), (5, 2), (8, 16)])
def test_simulation_agrees_with_the_closed_form_where_a_code_fills_the_spheres(keywords, classes):
    run = simulate(keywords, classes, 0.1)
    assert run.type_2 == pytest.approx(type_1(keywords, classes, 0.1), abs=2 * run.interval(run.type_2))


def test_elsewhere_the_closed_form_is_a_lower_bound():
    assert simulate(20, 10, 0.2).type_2 > type_1(20, 10, 0.2) + 0.02


def test_type_3_with_two_classes_averages_the_noise_away():
    normal = NormalDist()
    assert simulate(9, 2, 0.3).type_3 == pytest.approx(normal.cdf(3 * normal.inv_cdf(0.3)), abs=0.002)


@pytest.mark.parametrize(("keywords", "classes", "epsilon"), [(6, 5, 0.1), (17, 6, 0.3), (6, 5, 0)])
def test_simulation_agrees_with_equations_20_and_21_as_written(keywords, classes, epsilon):
    rng, has, signal = np.random.default_rng(1), patterns(keywords, classes), NormalDist().inv_cdf(0.8)
    truth = rng.integers(classes, size=30_000)
    seen = rng.normal(np.where(has[truth], signal, -signal))[:, None]
    present, absent = np.exp(-((seen - signal) ** 2) / 2), np.exp(-((seen + signal) ** 2) / 2)
    chance = present / (present + absent)
    lattice = np.prod(chance * has + (1 - chance) * ~has, axis=2)
    scored = np.prod(np.maximum(chance, 1 - chance) * np.where((chance > 0.5) == has, 1 - epsilon, epsilon), axis=2)
    scored *= 1 + 1e-9 * rng.random(scored.shape)  # lots for ties
    run = simulate(keywords, classes, 0.2, epsilon)
    assert run.type_3 == pytest.approx(np.mean(lattice.argmax(axis=1) != truth), abs=0.01)
    assert run.type_2 == pytest.approx(np.mean((scored.argmax(axis=1) != truth) | ~scored.any(axis=1)), abs=0.01)


def test_the_seed_decides_the_result():
    assert simulate(8, 4, 0.2, seed=1) == simulate(8, 4, 0.2, seed=1) != simulate(8, 4, 0.2, seed=2)


@pytest.mark.parametrize(("rate", "error"), [(0, 0), (1, 1)])
def test_the_ends_of_the_range(rate, error):
    assert (type_1(7, 16, rate), *simulate(7, 16, rate, trials=500)[:2]) == (error,) * 3


def test_claim_more_keywords_absorb_errors_but_never_fully():
    assert (curve(2)[1:-1] < curve(1)[1:-1]).all()
    assert type_1(200, 4, 0.3) < 1e-6 < 0.1 < type_1(200, 4, 0.47)
    assert curve(1)[1] > RATES[1] and curve(2)[1] > 0  # with the paper's 4 keywords there is no flat part


def test_claim_type_2_equals_type_1_only_with_epsilon():
    assert np.abs(curve(3) - curve(2)).max() < NOISE
    assert (curve(7) - curve(3))[MIDDLE].min() > 0.4
    assert simulate(8, 4, 0.2, epsilon=0.001) == simulate(8, 4, 0.2, epsilon=0.4)


def test_claim_type_2_without_epsilon_equals_type_1_only_if_the_radius_is_0():
    assert np.abs(curve(5) - beyond(0, 4, RATES)).max() < NOISE
    assert (curve(5) - curve(1))[MIDDLE].min() > 0.2
    assert simulate(4, 16, 0.1, epsilon=0).type_2 == pytest.approx(type_1(4, 16, 0.1), abs=0.004)


def test_claim_type_2_is_more_robust_than_type_1_only_if_the_radius_is_rounded_down():
    assert np.abs(curve(6) - curve(1)).max() < NOISE
    assert (beyond(0, 4, RATES) - curve(6))[MIDDLE].min() > 0.2


@pytest.mark.parametrize(("lattice", "others"), [(8, (1, 6)), (9, (2, 3))])
def test_claim_type_3_is_the_most_robust_but_its_lead_peaks_before_ocr_is_worthless(lattice, others):
    for other in others:
        lead = curve(other) - curve(lattice)
        assert lead[MIDDLE].min() > 0.01 and lead.min() > -NOISE
        assert 0.1 < RATES[lead.argmax()] < 0.4 and abs(lead[-1]) < NOISE


def test_claim_type_3_needs_spare_keywords_to_lead():
    run = simulate(4, 16, 0.1)
    assert run.type_3 == run.type_2


def test_claim_type_1_stops_improving_holds_only_for_single_steps():
    assert type_1(8, 16, 0.1) == pytest.approx(type_1(7, 16, 0.1))
    assert (curve(4) < 0.7 * curve(2))[MIDDLE].all()


@pytest.mark.parametrize(
    "values",
    [(0, 2, 0.1), (10**6, 2, 0.1), (7, 1, 0.1), (3, 9, 0.1), (7, 16, -0.1), (7, 16, 1.5), (7, 16, math.nan)],
)
def test_bad_values_are_refused(values):
    for model in (type_1, simulate):
        with pytest.raises(UsageError):
            model(*values)


def test_the_command_prints_three_rates_and_needs_only_numpy():
    arguments = ["forecast", "--keywords", 7, "--classes", 16, "--ocr-error", 0.1, "--json"]
    done = docseam(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"})
    (rates,) = json_lines(done)
    assert list(rates) == ["type_1", "type_2", "type_3"]
    assert round(rates["type_1"], 4) == 0.1497
    assert rates["type_3"] < rates["type_2"] == pytest.approx(0.1497, abs=0.003)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported and not imported & {"scipy", "pandas", "sklearn", "matplotlib"}


def test_too_many_classes_to_simulate_still_get_type_1():
    done = docseam("forecast", "--keywords", 31, "--classes", 2**26, "--ocr-error", 0.1, "--json")
    assert json_lines(done) == [{"type_1": pytest.approx(beyond(1, 31, 0.1)), "type_2": None, "type_3": None}]
    assert "not simulated" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--keywords 7 --classes 16 --ocr-error 10", "from 0 to 1"),
        ("--keywords 7 --classes 16 --ocr-error 0.1 --epsilon 0.5", "epsilon"),
        ("--keywords 7 --classes 16", "all three"),
        ("--keywords 7 --classes 16 --ocr-error 0.1 --workspace .", "either"),
        ("--plot curves.txt", ".svg"),
        ("--compare-counting --plot curves.svg", "draws nothing"),
    ],
)
def test_the_command_refuses_bad_values(arguments, message, tmp_path):
    done = docseam("forecast", *arguments.split(), cwd=tmp_path, status=2)
    assert message in done.stderr and not done.stdout


def test_the_plot_holds_the_nine_simulations(tmp_path):
    with patch.dict(os.environ):  # the command limits numpy's threads
        forecast(["--plot", str(tmp_path / "curves.svg")], standalone_mode=False)
    drawn = (tmp_path / "curves.svg").read_text()
    assert all(f"{number}: {simulation.title}" in drawn for number, simulation in SIMULATIONS.items())
