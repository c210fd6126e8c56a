"""With their Array API dispatch on, SciPy and scikit-learn give NumPy's results on wgarray.

SciPy reads that setting when it is imported, so the cases run in a process of their own.
"""

import os
import subprocess
import sys

CASES = """
sklearn.decomposition.PCA(2, svd_solver="full").fit_transform(x)
sklearn.linear_model.Ridge(solver="svd").fit(x, y).predict(x)
sklearn.discriminant_analysis.LinearDiscriminantAnalysis().fit(x, labels).predict_proba(x)
sklearn.preprocessing.StandardScaler().fit_transform(x)
sklearn.preprocessing.MinMaxScaler().fit_transform(x)
sklearn.metrics.pairwise.euclidean_distances(x)
sklearn.metrics.pairwise.cosine_similarity(x)
sklearn.metrics.r2_score(y, x[:, 0])
sklearn.metrics.accuracy_score(labels, labels * labels)
scipy.stats.zscore(x)
scipy.stats.skew(x)
scipy.stats.ttest_ind(x[:, 0], y).pvalue
scipy.fft.irfft(scipy.fft.rfft(y))
scipy.special.logsumexp(x, axis=1)
scipy.signal.fftconvolve(y, y)
scipy.cluster.vq.whiten(x)
""".strip().splitlines()


def test_results_are_numpys():
    environment = os.environ | {"SCIPY_ARRAY_API": "1"}
    child = subprocess.run(
        [sys.executable, __file__], env=environment, capture_output=True, text=True, check=False
    )
    assert child.stdout.splitlines() == CASES and child.returncode == 0, child.stderr


def compare():
    """Prints each case that agrees, and raises at the first that does not."""
    import numpy as np
    import scipy
    import sklearn
    import wgarray

    names = {"scipy": scipy, "sklearn": sklearn}
    sklearn.set_config(array_api_dispatch=True)
    x = np.random.default_rng(0).standard_normal((12, 3), dtype=np.float32)
    host = {"x": x, "y": x.sum(1), "labels": np.arange(12, dtype=np.int32) % 3}
    device = {name: wgarray.asarray(array) for name, array in host.items()}
    for case in CASES:
        result, expected = eval(case, names | device), eval(case, names | host)
        assert isinstance(result, float if type(expected) is float else wgarray.ndarray), case
        np.testing.assert_allclose(np.asarray(result), expected, 1e-4, 1e-5, err_msg=case)
        print(case)


if __name__ == "__main__":
    compare()
