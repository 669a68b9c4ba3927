from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures

import interpolab as il
from tests.methods.contract import Contract


class TestPolynomial(Contract):
    models = (
        il.Polynomial(),
        il.Polynomial("auto"),
        il.Polynomial(5, ridge=1e-4),
        il.Polynomial(4, stepwise=True),
    )


def noisy_franke(n=30, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.random((n, 2))
    return X, il.functions.franke(X) + rng.normal(0, 0.05, n), rng.random((200, 2))


def exact_least_squares(x, y, degree):
    """Solve the normal equations in rational arithmetic, where conditioning does no harm."""
    V = np.array([[Fraction(value) ** k for k in range(degree + 1)] for value in x])
    M = np.column_stack([V.T @ V, V.T @ np.array([Fraction(value) for value in y])])
    for k in range(degree + 1):
        pivot = M[k] / M[k, k]
        M = M - np.outer(M[:, k], pivot)
        M[k] = pivot
    return M[:, -1].astype(float)


def test_twelve_digits_on_a_problem_as_ill_conditioned_as_nist_filip():
    rng = np.random.default_rng(0)
    x = rng.uniform(-8.8, -3.1, 82)
    y = 0.85 + 0.06 * np.tanh(2 * (x + 6.5)) + rng.normal(0, 0.003, 82)
    assert np.linalg.cond(np.vander(x, 11)) > 1e14
    assert_allclose(il.Polynomial(10).fit(x, y).coefficients_, exact_least_squares(x, y, 10), 1e-12)


@given(st.integers(1, 4), st.integers(0, 4), st.integers(0, 99))
def test_a_polynomial_is_recovered_in_the_users_units(d, degree, seed):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1, 3, (200, d))
    features = PolynomialFeatures(degree).fit(X)
    coefficients = rng.normal(size=features.n_output_features_)
    model = il.Polynomial(degree).fit(X, features.transform(X) @ coefficients)
    assert model.powers_.tolist() == features.powers_.tolist()
    assert_allclose(model.coefficients_, coefficients, atol=1e-9)
    assert il.Polynomial("auto").fit(X, model.predict(X)).degree_ == degree


def test_a_constant_column_gets_zero_coefficients():
    x = np.arange(6.0)
    model = il.Polynomial(2).fit(np.column_stack([0 * x + 4, x]), 1 + x**2)
    assert_allclose(model.coefficients_, [1, 0, 0, 0, 0, 1], atol=1e-12)
    with pytest.warns(il.FitWarning, match="Column 0 was constant at 4"):
        model.predict([[5, 1]])


@pytest.mark.parametrize("degree", [3, 10])
@pytest.mark.parametrize("ridge", [1e-6, 1.0])
def test_ridge_agrees_with_scikit_learn(degree, ridge):
    X, y, queries = noisy_franke()
    theirs = make_pipeline(MinMaxScaler(), PolynomialFeatures(degree), Ridge(ridge, solver="svd"))
    ours = il.Polynomial(degree, ridge).fit(X, y)
    assert_allclose(ours.predict(queries), theirs.fit(X, y).predict(queries), atol=1e-8)


def test_an_underdetermined_fit_warns_and_has_the_least_monomial_norm():
    X, y, _ = noisy_franke()
    X = MinMaxScaler().fit_transform(X)
    with pytest.warns(il.FitWarning, match="only 30 of its 66 coefficients"):
        model = il.Polynomial(10).fit(X, y)
    V = PolynomialFeatures(10, include_bias=False).fit_transform(X)
    least = np.linalg.pinv(V - V.mean(axis=0), 1e-12) @ (y - y.mean())
    assert_allclose(model.coefficients_[1:], least, atol=1e-6 * np.abs(least).max())
    assert_allclose(model.predict(X), y, atol=1e-9)
    assert np.isnan(model.adjusted_r2_)


def test_high_degree_interpolation_at_chebyshev_nodes_converges():
    x, t = np.cos(np.pi * np.arange(101) / 100), np.linspace(-1, 1, 999)
    model = il.Polynomial(100).fit(x, il.functions.runge(x))
    assert_allclose(model.predict(t), il.functions.runge(t), atol=1e-8)


@pytest.mark.parametrize("ridge", [0, 0.01])
def test_closed_form_leave_one_out_equals_refitting(ridge):
    X, y, _ = noisy_franke()
    V = make_pipeline(MinMaxScaler(), PolynomialFeatures(3, include_bias=False)).fit_transform(X)
    refits = [
        y[i] - Ridge(ridge, solver="svd").fit(np.delete(V, i, 0), np.delete(y, i)).predict(V)[i]
        for i in range(len(y))
    ]
    assert_allclose(il.Polynomial(3, ridge).fit(X, y).loo_residuals(), refits, atol=1e-9)


def test_the_chosen_degree_has_the_least_leave_one_out_error():
    X, y, _ = noisy_franke(100)
    errors = [np.mean(il.Polynomial(k).fit(X, y).loo_residuals() ** 2) for k in range(10)]
    assert il.Polynomial("auto").fit(X, y).degree_ == np.argmin(errors)


def test_the_chosen_degree_is_one_that_the_sites_determine():
    x = np.repeat([0.0, 1, 2], 5)
    assert (
        il.Polynomial("auto").fit(x, x**2 + np.random.default_rng(0).normal(0, 0.1, 15)).degree_
        == 2
    )


def test_an_input_with_two_levels_does_not_hold_back_the_others():
    X = np.column_stack([np.linspace(0, 1, 20), np.tile([0, 1], 10)])
    model = il.Polynomial("auto").fit(X, X[:, 0] ** 3 + X[:, 1])
    assert model.predict([[0.5, 0.5]]) == pytest.approx([0.625])


def test_r_squared_and_its_adjustment():
    X, y, _ = noisy_franke()
    model = il.Polynomial(4).fit(X, y)
    r2 = r2_score(y, model.predict(X))
    assert model.r2_ == pytest.approx(r2)
    assert model.adjusted_r2_ == pytest.approx(1 - (1 - r2) * 29 / 15)


def test_stepwise_usually_finds_exactly_the_true_terms():
    found = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        X = rng.uniform(-1, 1, (200, 3))
        y = X[:, 0] ** 2 + X[:, 0] * X[:, 1] + rng.normal(0, 0.05, 200)
        model = il.Polynomial(4, stepwise=True).fit(X, y)
        kept = {tuple(powers) for powers in model.powers_[model.coefficients_ != 0]}
        true = {(0, 0, 0), (1, 0, 0), (0, 1, 0), (2, 0, 0), (1, 1, 0)}
        assert kept >= true
        assert len(kept) == model.n_terms_
        found += kept == true
    assert found >= 15


@pytest.mark.parametrize("used", [[], [2], [1, 3], [0, 3]])
def test_inputs_that_stepwise_drops_have_no_slope_and_move_no_other(used):
    rng = np.random.default_rng(0)
    X, queries = rng.uniform(1, 2, (2, 80, 4))
    model = il.Polynomial(2, stepwise=True).fit(X, X[:, used].prod(axis=1))
    products, slopes = queries[:, used].prod(axis=1), np.zeros_like(queries)
    slopes[:, used] = products[:, None] / queries[:, used]
    assert_allclose(model.predict(queries), products)
    assert_allclose(model.gradient(queries), slopes, atol=1e-9)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (il.Polynomial(2.5), "degree must be a whole number"),
        (il.Polynomial(ridge=-1), "ridge must be"),
        (il.Polynomial(stepwise="no"), "stepwise must be"),
        (il.Polynomial(10**6), "Lower the degree"),
    ],
)
def test_bad_parameters_are_named(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*noisy_franke()[:2])
