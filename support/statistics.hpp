#pragma once

#include <array>
#include <vector>

namespace launchmatrix {

using Samples = std::vector<double>;

/// The fewest samples whose range is a 95% interval for their median.
inline constexpr std::size_t min_samples = 6;

inline constexpr double median_absolute_of_normal = 0.6745;
/// With this many degrees of freedom, Student's t is practically the normal distribution.
inline constexpr std::size_t nearly_normal_dof = 1000;

// `samples` must not be empty.
double mean(const Samples& samples);
/// Interpolated between the two nearest samples.
double quantile(Samples samples, double share);
inline double median(const Samples& samples) { return quantile(samples, 0.5); }

/// Two samples that enclose the true median with at least 95% confidence, whatever the distribution.
/// With fewer than `min_samples`, the range.
std::array<double, 2> median_interval(Samples samples);

/// The value that Student's t exceeds with that one-sided `probability`.
double t_quantile(double probability, std::size_t dof);

/// The chance of `successes` or more in that many `trials`, each with the chance `share`.
double binomial_tail(std::size_t successes, std::size_t trials, double share);

/// The standard deviation of samples that are centred on zero, estimated so that up to a third of them may be outliers.
double robust_stddev(Samples residuals);

/// A normal distribution, as estimated from `count` samples.
struct NormalFit {
  double mean = 0;
  double stddev = 0;
  std::size_t count = 0;

  /// How far above `mean` the mean of further `draws` lies with that `probability`, allowing for the estimate's
  /// error.
  double limit(double probability, std::size_t draws = 1) const;
};

/// Fits a normal distribution, leaving out up to a fifth of the samples as outliers.
NormalFit fit_without_outliers(Samples samples);

/// Whether two sets of positive figures, three or more each, differ at the 5% level: Welch's test on their logarithms.
bool differ_significantly(const Samples& first, const Samples& second);

}  // namespace launchmatrix
