//===- Blas.h - Multiplies strided matrices with OpenBLAS -------*- C++ -*-===//

#ifndef SONDE_REFERENCE_KERNELS_BLAS_H
#define SONDE_REFERENCE_KERNELS_BLAS_H

#include <cstdint>

namespace sonde::kernels {

template <typename T>
struct Matrix {
  T &at(int64_t row, int64_t column) const {
    return data[row * rowStride + column * columnStride];
  }
  Matrix transpose() const {
    return {data, columns, rows, columnStride, rowStride};
  }

  T *data;
  int64_t rows, columns, rowStride, columnStride;
};

/// Adds the product of `lhs` and `rhs` to `sum`, on this thread. `T` is `float`
/// or `double`, and no size is 0.
template <typename T>
void addProduct(Matrix<T> lhs, Matrix<T> rhs, Matrix<T> sum);

} // namespace sonde::kernels

#endif // SONDE_REFERENCE_KERNELS_BLAS_H
