// Times Eigen's symmetric solver on MPFR, or with -DQUAD_DOUBLE on QD's 62 digits.
// Reads the size, the bits, and a numerator and a denominator per entry. Prints seconds and the
// largest eigenvalue.
#include <chrono>
#include <iostream>
#ifdef QUAD_DOUBLE
#include <qd/qd_real.h>
#include <Eigen/Dense>
using Real = qd_real;
inline Real hypot(const Real& a, const Real& b) { return sqrt(a * a + b * b); }
template <> struct Eigen::NumTraits<Real> : Eigen::GenericNumTraits<Real> {
  static Real epsilon() { return qd_real::_eps; }
  static Real dummy_precision() { return 1e-55; }
  static int digits10() { return 62; }
};
#else
#include <unsupported/Eigen/MPRealSupport>
#include <Eigen/Dense>
using Real = mpfr::mpreal;
#endif

int main() {
  using Matrix = Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic>;
  int size, bits;
  std::cin >> size >> bits;
#ifndef QUAD_DOUBLE
  Real::set_default_prec(bits);
#endif
  Matrix matrix(size, size);
  std::string top, bottom;
  for (int k = 0; k < size * size && std::cin >> top >> bottom; k++)
    matrix(k) = Real(top.c_str()) / Real(bottom.c_str());
  double best = 1e9, spent = 0;
  Real largest;
  for (int run = 0; run < 5 && spent < 2; run++) {
    auto start = std::chrono::steady_clock::now();
    Eigen::SelfAdjointEigenSolver<Matrix> solver(matrix);
    std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    if (solver.info() != Eigen::Success) return 1;
    largest = solver.eigenvalues()(size - 1);
    best = std::min(best, took.count());
    spent += took.count();
  }
  std::cout << best << ' ' << largest << '\n';
}
