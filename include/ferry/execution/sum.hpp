#pragma once

#include <ferry/execution/device_run.hpp>
#include <ferry/execution/host_run.hpp>

#include <vector>

namespace ferry::inline FERRY_ABI {
namespace detail {

template <class Term>
using TermValue = std::remove_cvref_t<std::invoke_result_t<const Term&, Index>>;

/// The type of two terms added, so that a sum of `bool` counts.
template <class Term>
using SumValue = std::remove_cvref_t<decltype(std::declval<TermValue<Term>>() + std::declval<TermValue<Term>>())>;

template <class Value>
struct EnqueueSum {
  template <class AnyKernel>
  static Result run(AnyKernel& kernel, const LaunchPlan& plan, PinnedPointer partials) {
    return kernel.template sum<Value>(plan, partials);
  }
};

/// Several running totals let the additions overlap.
template <class Value, class Term>
FERRY_INLINE Value sum_range(const Term& term, Index first, Index last) {
  constexpr Index lanes = 8;
  Value totals[lanes] = {};
  for (; first + lanes <= last; first += lanes) {
    for (Index lane = 0; lane < lanes; ++lane) {
      FERRY_INLINE_CALLS totals[lane] = totals[lane] + static_cast<Value>(term(first + lane));
    }
  }
  Value total{};
  for (; first < last; ++first) {
    FERRY_INLINE_CALLS total = total + static_cast<Value>(term(first));
  }
  for (const Value& each : totals) total = total + each;
  return total;
}

}  // namespace detail

/// A loop body whose results are plain data that can be added.
template <class Term>
concept SumTerm =
    LoopBody<Term> && PlainData<detail::SumValue<Term>> && std::is_default_constructible_v<detail::SumValue<Term>>;

inline namespace FERRY_COMPILER_ABI {

/// The sum of `term(i)` over `[0, n)`, returned to the host. The same input gives the same bits in the same space.
template <detail::Place Where, SumTerm Term>
[[nodiscard]] detail::SumValue<Term> sum(std::string_view name, const Where& where, Index n, const Term& term) {
  using Value = detail::SumValue<Term>;
  detail::check_length(name, n);
  const detail::Target target(where);
  std::vector<Value> partials(n > 0 ? detail::sum_blocks(n) : 0);
  const auto parts = static_cast<Index>(partials.size());
  const bool on_gpu = detail::separate_memory && target.space.is_device();
  if constexpr (detail::may_need_kernel<Where>()) {
    if (on_gpu) {
      detail::run_on_device<detail::EnqueueSum<Value>>(name, target, n, term,
                                                       std::as_writable_bytes(std::span(partials)));
    }
  }
  if constexpr (detail::may_need_host<Where>) {
    if (!on_gpu) {
      detail::run_on_host(name, target, n, parts, term,
                          [n, parts, out = partials.data()](const Term& copy, Index first, Index last) {
                            for (Index part = first; part < last; ++part) {
                              out[part] = detail::sum_range<Value>(copy, detail::share_begin(n, part, parts),
                                                                   detail::share_begin(n, part + 1, parts));
                            }
                          });
    }
  }
  return detail::sum_range<Value>([&](Index part) { return partials[static_cast<std::size_t>(part)]; }, 0, parts);
}

template <detail::Place Where, SumTerm Term>
[[nodiscard]] detail::SumValue<Term> sum(const Where& where, Index n, const Term& term) {
  return ferry::sum({}, where, n, term);
}

}  // namespace FERRY_COMPILER_ABI
}  // namespace ferry::inline FERRY_ABI
