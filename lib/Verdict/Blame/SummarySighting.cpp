//===- SummarySighting.cpp - A hit that left only summaries ---------------===//

#include "Verdict/Blame/SummarySighting.h"

#include <functional>

using namespace sonde;
using namespace sonde::blame;

record::ElementType::Kind SummarySighting::getKind(size_t value) const {
  const record::ElementType *type = values[value].type;
  return type ? type->kind : record::ElementType::Unknown;
}

Specials SummarySighting::scan(size_t value) const {
  const std::optional<record::Summary> &summary = values[value].summary;
  if (!summary)
    return {};
  return {summary->nans > 0, summary->infinities > 0};
}

record::Site SummarySighting::locate(size_t value, Special special) const {
  const record::Observation &seen = values[value];
  record::Site site{record::Site::Op, probe, value, hit, 0, seen.shape, {}};
  if (!seen.summary || seen.summary->isRough)
    return site;
  bool isNan = special == Special::Nan;
  site.count = isNan ? seen.summary->nans : seen.summary->infinities;
  if (std::optional<int64_t> offset =
          isNan ? seen.summary->nanOffset : seen.summary->infinityOffset)
    site.index = record::unravel(*offset, seen.shape);
  return site;
}

uint64_t SummarySighting::hash(size_t value) const {
  const std::optional<record::Summary> &summary = values[value].summary;
  if (!summary || summary->isRough)
    return 0;
  if (summary->hashKind == record::Summary::Checksum)
    return summary->hash;
  // Not every value has a hash, but each has these.
  uint64_t hash = 0;
  for (double number : {static_cast<double>(summary->nans),
                        static_cast<double>(summary->nanOffset.value_or(-1)),
                        static_cast<double>(summary->infinities), summary->min,
                        summary->max, summary->mean})
    hash = hash * 31 + std::hash<double>()(number);
  return hash;
}
