"""The spectral solver of Poisson's equation, -laplacian(potential) = charge, on a grid of bins.

No field crosses the grid's boundary, so the discrete cosine transform (DCT) diagonalizes the
Laplacian. The two solvers differ only in how they compute that transform: a kernel cannot call
scipy's FFT, and matrix products are too slow for large grids. Maps are (rows, columns) float32.
"""

import math

import numpy as np
import scipy.fft

from ..core.geometry import Array
from ..jit.decorators import allocating_kernel, inline_kernel


def _compute_frequencies(bin_count: int) -> Array:
    """Return the DCT frequencies of `bin_count` bins, in radians per bin."""
    return np.pi * np.arange(bin_count) / bin_count


def compute_inverse_laplacian(shape: tuple[int, int], pitch: tuple[float, float]) -> Array:
    """Return the potential of a unit charge at each DCT frequency, (rows, columns) float32.

    `shape` is the column count and the row count, and `pitch` is the width and height of a bin.
    """
    frequency_x = _compute_frequencies(shape[0]) / pitch[0]
    frequency_y = _compute_frequencies(shape[1]) / pitch[1]
    eigenvalues = frequency_y[:, None] ** 2 + frequency_x**2
    eigenvalues[0, 0] = np.inf  # removes the mean charge
    return (1 / eigenvalues).astype(np.float32)


def build_dct_matrices(bin_count: int) -> Array:
    """Return the orthonormal DCT-II of length n = `bin_count` and its inverse, (2, n, n)."""
    phase = np.outer(_compute_frequencies(bin_count), np.arange(bin_count) + 0.5)
    matrix = np.cos(phase) * math.sqrt(2 / bin_count)
    matrix[0] /= math.sqrt(2)
    return np.array([matrix, matrix.T], np.float32, order="C")


@allocating_kernel
def _multiply_matrices(left: Array, right: Array, product: Array) -> None:
    """Write `left @ right` to `product`."""
    np.dot(left, right, product)


@inline_kernel
def solve_poisson_by_matrices(
    inverse_laplacian: Array, charge: Array, dct_matrices: Array, scratch: Array
) -> None:
    """Replace `charge` by its potential, on a square grid with this `inverse_laplacian`.

    `dct_matrices` is from `build_dct_matrices`. `scratch` has the shape and type of `charge`.
    """
    _multiply_matrices(dct_matrices[0], charge, scratch)
    _multiply_matrices(scratch, dct_matrices[1], charge)
    spectrum = charge.reshape(charge.size)
    factors = inverse_laplacian.reshape(inverse_laplacian.size)
    for i in range(len(spectrum)):
        spectrum[i] *= factors[i]
    _multiply_matrices(dct_matrices[1], charge, scratch)
    _multiply_matrices(scratch, dct_matrices[0], charge)


def solve_poisson_by_fft(inverse_laplacian: Array, charge: Array, cores: int) -> Array:
    """Return the potential of `charge` on a grid with this `inverse_laplacian`.

    It runs on `cores` threads, and may overwrite `charge`.
    """
    spectrum = scipy.fft.dctn(charge, overwrite_x=True, workers=cores)
    spectrum *= inverse_laplacian
    return scipy.fft.idctn(spectrum, overwrite_x=True, workers=cores)
