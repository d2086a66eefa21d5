#include "libraries/lapack.hpp"

#include <type_traits>

#include "libraries/blas.hpp"

namespace gpubench::libraries {
namespace {

const SharedLibrary& library() {
  blas_vendor();  // first, since it may have to be loaded twice
  static const SharedLibrary loaded(found::lapack);
  return loaded;
}

}  // namespace

LibraryReport load_lapack() {
  LibraryReport report = blas_vendor().report();
  if (library().soname() != found::blas)
    report.version = library().soname() + " on " + report.version;
  return report;
}

template <class T>
Lapack<T>::Lapack(int threads)
    : getrf_(library().get<std::remove_pointer_t<decltype(getrf_)>>(
          std::is_same_v<T, float> ? "sgetrf_" : "dgetrf_")),
      threads_(threads) {
  blas_vendor().use_threads(threads);
}

template <class T>
void Lapack<T>::getrf(std::span<T> a, std::span<std::int32_t> pivots) const {
  const auto n = static_cast<int>(pivots.size());
  int singular_at = 0;  // the factors are complete even so
  blas_vendor().keep_threads(threads_);
  getrf_(&n, &n, a.data(), &n, pivots.data(), &singular_at);
}

template class Lapack<float>;
template class Lapack<double>;

}  // namespace gpubench::libraries
