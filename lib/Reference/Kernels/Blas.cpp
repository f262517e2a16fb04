//===- Blas.cpp - Multiplies strided matrices with OpenBLAS ---------------===//
//
// The library is loaded at the first product, so that programs which only have
// probes neither need it nor pay for its threads.
//
//===----------------------------------------------------------------------===//

#include "Reference/Kernels/Blas.h"
#include "Runtime/Failure.h"

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <dlfcn.h>
#include <string_view>
#include <vector>

using namespace sonde::kernels;
using namespace sonde::runtime;

/// The values of CBLAS's enums.
static constexpr int kRowMajor = 101, kAsItIs = 111, kTransposed = 112;

template <typename Function>
static Function *findSymbol(void *library, const char *name) {
  void *symbol = library ? dlsym(library, name) : nullptr;
  if (!symbol)
    fail(
        std::string("matrix products need OpenBLAS (Debian's libopenblas0): ") +
        dlerror());
  return reinterpret_cast<Function *>(symbol);
}

static void *loadOpenBlas() {
  auto load = [] { return dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL); };
  void *library = load();
#ifdef __x86_64__
  // On a processor newer than itself, OpenBLAS falls back to code for SSE3.
  std::string_view core =
      findSymbol<const char *()>(library, "openblas_get_corename")();
  if (core == "Prescott" && __builtin_cpu_supports("avx2") &&
      __builtin_cpu_supports("fma")) {
    setenv("OPENBLAS_CORETYPE", "Haswell", /*replace=*/0);
    dlclose(library);
    library = load();
  }
#endif
  // Its threads would compete with those that run the other kernels.
  findSymbol<void(int)>(library, "openblas_set_num_threads")(1);
  return library;
}

static void *getOpenBlas() {
  static void *library = loadOpenBlas();
  return library;
}

template <typename T>
static bool isRowMajor(const Matrix<T> &matrix) {
  return (matrix.columns == 1 || matrix.columnStride == 1) &&
         (matrix.rows == 1 ||
          (matrix.rowStride >= matrix.columns && matrix.rowStride <= INT_MAX));
}

template <typename T>
static void copy(const Matrix<T> &from, const Matrix<T> &to) {
  for (int64_t row = 0; row < from.rows; ++row)
    for (int64_t column = 0; column < from.columns; ++column)
      to.at(row, column) = from.at(row, column);
}

template <typename T>
static Matrix<T> pack(const Matrix<T> &matrix, std::vector<T> &storage) {
  storage.resize(matrix.rows * matrix.columns);
  Matrix<T> packed{storage.data(), matrix.rows, matrix.columns, matrix.columns,
                   1};
  copy(matrix, packed);
  return packed;
}

namespace {
/// A matrix as BLAS takes it.
template <typename T>
struct Operand {
  explicit Operand(Matrix<T> matrix) {
    if (!isRowMajor(matrix) && isRowMajor(matrix.transpose())) {
      matrix = matrix.transpose();
      order = kTransposed;
    } else if (!isRowMajor(matrix)) {
      matrix = pack(matrix, storage);
    }
    data = matrix.data;
    stride =
        static_cast<int>(matrix.rows == 1 ? matrix.columns : matrix.rowStride);
  }

  std::vector<T> storage;
  T *data;
  int stride, order = kAsItIs;
};
} // namespace

template <typename T>
void sonde::kernels::addProduct(Matrix<T> lhs, Matrix<T> rhs, Matrix<T> sum) {
  if (std::max({sum.rows, sum.columns, lhs.columns}) > INT_MAX)
    fail("a matrix has more rows or columns than BLAS can count");
  if (!isRowMajor(sum) && isRowMajor(sum.transpose()))
    return addProduct(rhs.transpose(), lhs.transpose(), sum.transpose());

  using Gemm = void(int, int, int, int, int, int, T, const T *, int, const T *,
                    int, T, T *, int);
  static auto *gemm = findSymbol<Gemm>(
      getOpenBlas(), std::is_same_v<T, float> ? "cblas_sgemm" : "cblas_dgemm");
  Operand<T> a(lhs), b(rhs), c(sum);
  gemm(kRowMajor, a.order, b.order, static_cast<int>(sum.rows),
       static_cast<int>(sum.columns), static_cast<int>(lhs.columns), 1, a.data,
       a.stride, b.data, b.stride, 1, c.data, c.stride);
  if (c.data != sum.data)
    copy({c.data, sum.rows, sum.columns, sum.columns, 1}, sum);
}

template void sonde::kernels::addProduct(Matrix<float>, Matrix<float>,
                                         Matrix<float>);
template void sonde::kernels::addProduct(Matrix<double>, Matrix<double>,
                                         Matrix<double>);
