#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

// The smallest sample that `fraction` of them do not exceed. There must be at least one.
inline double quantile(std::vector<double> samples, double fraction) {
    std::sort(samples.begin(), samples.end());
    return samples.at(static_cast<size_t>(std::ceil(fraction * static_cast<double>(samples.size()))) - 1);
}

inline double median(const std::vector<double> &samples) {
    return quantile(samples, 0.5);
}
