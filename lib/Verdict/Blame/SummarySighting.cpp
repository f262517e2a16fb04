//===- SummarySighting.cpp - A hit that left only summaries ---------------===//

#include "Verdict/Blame/SummarySighting.h"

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
  return summary ? summary->hash : 0;
}
