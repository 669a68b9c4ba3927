import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import quad
from scipy.spatial.distance import cdist, pdist
from scipy.stats import norm
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import interpolab as il
from interpolab.designs import factorial, maximin_lhs, sobol
from interpolab.functions import branin, franke
from interpolab.sequential import GOALS, log_expected_improvement

SQUARE = [(0, 1), (0, 1)]
LEAST_BRANIN = 5 / (4 * np.pi)

# The first few runs of a search often show no pattern yet.
pytestmark = pytest.mark.filterwarnings("ignore:.*found no structure")


def fitted(model=None, n=15, seed=0):
    X = maximin_lhs(n, SQUARE, seed)
    return (model or il.Kriging()).fit(X, franke(X)), X


def evaluations_to_solve_branin(seed, batch):
    X = maximin_lhs(10, branin.bounds, seed)
    while branin(X).min() > 1.01 * LEAST_BRANIN and len(X) < 60:
        model = il.Kriging().fit(X, branin(X))
        X = np.vstack([X, il.suggest(model, branin.bounds, batch, "minimise")])
    return len(X)


@pytest.mark.parametrize("batch", [1, 4])
def test_branin_is_solved_to_one_percent_in_35_evaluations(batch):
    counts = [evaluations_to_solve_branin(seed, batch) for seed in range(20)]
    assert np.median(counts) <= 35
    assert max(counts) < 60


@pytest.mark.parametrize("z", [-30, -5, -0.3, 0, 0.3, 5, 40])
def test_expected_improvement_is_its_integral(z):
    peak = norm.logpdf(min(z, 0))
    area = quad(lambda g: g * np.exp(norm.logpdf(g - z) - peak), max(z - 9, 0), max(z, 0) + 9)[0]
    found = log_expected_improvement(np.array([2.0 * z]), np.array([2.0]))
    assert found == pytest.approx(np.log(2 * area) + peak, abs=1e-7)


def test_expected_improvement_still_ranks_hopeless_points():
    z = -np.sort(np.r_[np.geomspace(1, 1e12, 200), 1e3 - 1e-7, 1e3 + 1e-7])
    assert (np.diff(log_expected_improvement(z, np.ones_like(z))) < 0).all()


@pytest.mark.parametrize("seed", range(4))
def test_the_search_beats_a_fine_grid_of_expected_improvement(seed):
    model, X = fitted(seed=seed)

    def improvement(points):
        mean, sd = model.predict(points, return_std=True)
        gain = mean - franke(X).max()
        return gain * norm.cdf(gain / sd) + sd * norm.pdf(gain / sd)

    grid = factorial(150**2, [(0.05, 0.95)] * 2)
    assert improvement(il.suggest(model, SQUARE, goal="maximise")) > 0.999 * improvement(grid).max()


@pytest.mark.parametrize("noise", [0, 0.3])
def test_each_point_of_a_batch_removes_nearly_the_most_variance_possible(noise):
    model, X = fitted(il.GaussianProcess("matern52", noise=noise, length_scale=0.25, variance=1))
    queries, rivals = sobol(1024, SQUARE), factorial(144, [(0.05, 0.95)] * 2)

    def variance(*parts):  # by refitting, which shares nothing with the rank-one updates
        sites = np.vstack(parts)
        sd = clone(model).fit(sites, franke(sites)).predict(queries, return_std=True)[1]
        return np.mean(sd**2)

    for point in il.suggest(model, SQUARE, 4):
        most = variance(X) - min(variance(X, rival) for rival in rivals)
        assert variance(X) - variance(X, point) > 0.93 * most
        X = np.vstack([X, point])


def test_the_brownian_optimum_is_three_quarters_of_the_way():
    # Beyond its last site this field is Brownian, and the reduction is x − 2x²/3.
    model = il.Kriging("exponential", length_scale=1e3, variance=1).fit([-1, 0], [0, 1])
    assert il.suggest(model, (0, 1)).item() == pytest.approx(0.75, abs=0.01)


def test_learning_beats_one_shot_when_one_input_matters_more():
    def error(X):
        return np.std(il.Kriging().fit(X, branin(X)).predict(queries) - branin(queries))

    queries, ratios = sobol(1024, branin.bounds), []
    for seed in range(10):
        X = maximin_lhs(10, branin.bounds, seed)
        for _ in range(5):
            X = np.vstack([X, il.suggest(il.Kriging().fit(X, branin(X)), branin.bounds, 4)])
        ratios.append(error(X) / error(maximin_lhs(30, branin.bounds, seed)))
    assert np.median(ratios) < 0.8


@pytest.mark.parametrize("goal", GOALS)
@pytest.mark.parametrize("d", [1, 2, 5])
@pytest.mark.parametrize("shape", ["bowl", "plane", "constant", "noise"])
def test_batches_neither_pile_up_nor_hug_the_boundary(goal, d, shape):
    bounds = [(0, 1)] * d
    X = maximin_lhs(8 * d, bounds)
    y = {
        "bowl": ((X - 0.4) ** 2).sum(axis=1),
        "plane": X.sum(axis=1),
        "constant": np.ones(len(X)),
        "noise": np.random.default_rng(0).normal(size=len(X)),
    }[shape]
    model = il.GaussianProcess("matern52").fit(X, y)
    batch = il.suggest(model, bounds, 8, goal)
    assert batch.shape == (8, d)
    assert 0 <= batch.min() <= batch.max() <= 1
    assert pdist(batch).min() > (0.01 if d == 1 else 0.04)
    at_edge = batch[(np.abs(batch - 0.5) > 0.48).any(axis=1)]
    sign = {"learn": 0, "minimise": -1, "maximise": 1}[goal]
    assert (sign * model.predict(at_edge) > (sign * model.predict(X)).max() - 1e-9).all()
    assert len(at_edge) <= 2 * abs(sign)


def test_an_optimum_in_a_corner_is_reached_exactly():
    X = sobol(12, [(2, 3), (-7, 0.1)])
    model = il.Kriging().fit(X, X[:, 0] - X[:, 1])
    assert il.suggest(model, [(2, 3), (-7, 0.1)], goal="minimise").tolist() == [[2, 0.1]]


def test_the_record_is_the_best_value_within_bounds():
    x = np.linspace(0, 10, 21)
    model = il.Kriging().fit(x, np.cos(x) + x)
    assert il.suggest(model, (5.2, 9), goal="minimise").item() == 5.2
    assert il.suggest(model, (5.1, 5.4), goal="maximise").item() == 5.4  # it holds no site


@pytest.mark.parametrize("isotropic", [False, True])
@pytest.mark.parametrize("goal", GOALS)
def test_an_interpolator_takes_any_value_at_a_suggestion(goal, isotropic):
    # The search goes on long after it has converged, from data that span little of the box.
    bounds, model = [(-1, 1), (0, 30)], il.Kriging("matern52", isotropic=isotropic)
    X = maximin_lhs(8, [(0, 0.4), (5, 12)])
    for _ in range(20):
        model.fit(X, (X[:, 0] - 0.2) ** 2 + (X[:, 1] / 30 - 0.3) ** 2)
        X = np.vstack([X, il.suggest(model, bounds, 2, goal)])
    wild = np.random.default_rng(0).normal(size=len(X))
    refit = il.RBF("linear", scale=model.scale_).fit(X, wild)
    np.testing.assert_allclose(refit.predict(X), wild, atol=1e-6)


@pytest.mark.parametrize("goal", GOALS)
def test_suggestions_are_repeatable_and_leave_the_model_alone(goal):
    model, X = fitted()
    model.predict(X)  # which fills its caches
    before = pickle.dumps(model)
    first = il.suggest(model, SQUARE, 3, goal)
    assert pickle.dumps(model) == before
    shuffled = il.Kriging().fit(X[::-1], franke(X[::-1]))
    np.testing.assert_array_equal(il.suggest(shuffled, SQUARE, 3, goal), first)


@pytest.mark.parametrize("goal", GOALS)
@pytest.mark.parametrize("factor", [1e-150, 1e150])
def test_units_do_not_matter(goal, factor):
    model, X = fitted(il.Kriging("matern52"))
    origin, unit = np.array([1.7e9, 0]), np.array([86400, 1e-9])
    table = pd.DataFrame(origin + unit * X, columns=["time", "gap"])
    moved = clone(model).fit(table, factor * (franke(X) + 5))
    found = il.suggest(moved, np.c_[origin, origin + unit], 2, goal)
    np.testing.assert_allclose(
        (found - origin) / unit, il.suggest(model, SQUARE, 2, goal), atol=2e-3
    )


def test_the_largest_batch_and_many_inputs_work():
    model, X = fitted()
    batch = il.suggest(model, SQUARE, 256)
    assert min(pdist(batch).min(), cdist(batch, X).min()) > 0.01
    bounds = [(0, 1)] * 60
    X = sobol(64, bounds)
    wide = il.Kriging(length_scale=3).fit(X, X[:, 0])
    assert il.suggest(wide, bounds, goal="minimise")[0, 0] < 0.2


@pytest.mark.parametrize("goal", GOALS)
def test_a_box_with_no_room_is_refused(goal):
    model = il.Kriging().fit([0, 1, 2, 3], [0, 1, 4, 9])
    with pytest.raises(ValueError, match="no room"):
        il.suggest(model, (1, 1.0001), goal=goal)


def test_models_that_cannot_advise_say_why():
    with pytest.raises(TypeError, match=r"RBF has no error estimate.*Kriging\(\)"):
        il.suggest(fitted(il.RBF())[0], SQUARE)
    with pytest.raises(TypeError, match="needs a fitted model"):
        il.suggest(il.Kriging, SQUARE)
    with pytest.raises(NotFittedError):
        il.suggest(il.Kriging(), SQUARE)
    table = pd.DataFrame({"x": [0, 1, 2, 3], "mach": 0.8})
    with pytest.raises(ValueError, match="'mach' is constant"):
        il.suggest(il.Kriging().fit(table, table.x**2), SQUARE)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"bounds": [(0, 1)]}, "2 input.*bounds has 1"),
        ({"bounds": [(0, 1), (1, 0)]}, "low < high"),
        ({"bounds": [(0, 1), (0, np.inf)]}, "infinite"),
        ({"n": 0}, "n must be"),
        ({"n": 2.5}, "n must be"),
        ({"n": 10**9}, "at most 256"),
        ({"goal": "best"}, "'learn', 'minimise', 'maximise'"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        il.suggest(fitted()[0], **{"bounds": SQUARE} | arguments)


def test_bounds_that_miss_the_data_are_queried():
    with pytest.warns(il.FitWarning, match="column 1, 5 to 30, miss its data, 0 to 1"):
        il.suggest(fitted()[0], [(0, 1), (5, 30)])
