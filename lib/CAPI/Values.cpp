//===- Values.cpp - Takes in the values of a hit --------------------------===//

#include "CAPI/Values.h"
#include "Record/Scans/Summarize.h"

#include <cmath>

using namespace sonde;
using record::Error;
using record::Status;

static Status readSummary(const SondeSummary &given, record::Summary &summary) {
  summary.nans = given.nans;
  summary.infinities = given.infinities;
  summary.isRough = given.isRough;
  if (given.isRough)
    return Status::success();

  auto isCount = [&](int64_t count) {
    return count >= 0 && count <= summary.elements;
  };
  if (!isCount(given.nans) || !isCount(given.infinities) ||
      !isCount(given.zeros) || given.zeros > summary.countFinite() ||
      (given.nans > 0 && given.firstNan >= summary.elements) ||
      (given.infinities > 0 && given.firstInfinity >= summary.elements))
    return Error{"its counts do not fit its shape"};
  if (summary.countFinite() > 0 &&
      !(std::isfinite(given.min) && std::isfinite(given.max) &&
        std::isfinite(given.mean) && std::isfinite(given.deviation)))
    return Error{"its range and moments have to be of its finite elements"};
  summary.zeros = given.zeros;
  summary.min = given.min;
  summary.max = given.max;
  summary.mean = given.mean;
  summary.deviation = given.deviation;
  if (given.hasHash) {
    summary.hash = given.hash;
    summary.hashKind = record::Summary::Xxh3;
  }
  if (given.nans > 0 && given.firstNan >= 0)
    summary.nanOffset = given.firstNan;
  if (given.infinities > 0 && given.firstInfinity >= 0)
    summary.infinityOffset = given.firstInfinity;
  return Status::success();
}

static Status readLayout(const SondeSeenValue &given, record::Observation &seen,
                         std::optional<record::ArrayView> &elements) {
  seen.type = &record::ElementType::get(given.elementType);
  if (seen.type->kind == record::ElementType::Unknown)
    return Error{"'" + seen.type->name + "' is not the type of a number"};
  if (given.rank > 0 && !given.sizes)
    return Error{"it has no sizes"};
  seen.shape.assign(given.sizes, given.sizes + given.rank);
  if (!record::countBytes(*seen.type, seen.shape))
    return Error{"its sizes are impossible"};
  int64_t numElements = record::countElements(seen.shape).value_or(0);

  if (given.elements || numElements == 0) {
    elements = record::ArrayView::getRowMajor(
        *seen.type, static_cast<const char *>(given.elements), seen.shape);
    if (given.strides)
      elements->strides.assign(given.strides, given.strides + given.rank);
  }
  return Status::success();
}

Status capi::readValue(const SondeSeenValue &given, record::Observation &seen,
                       std::optional<record::ArrayView> &elements) {
  if (!given.elementType)
    return Status::success();
  SONDE_RETURN_IF_FAILED(readLayout(given, seen, elements));
  if (given.summary) {
    seen.summary.emplace().elements =
        record::countElements(seen.shape).value_or(0);
    return readSummary(*given.summary, *seen.summary);
  }
  if (!elements)
    return Error{"it has neither a summary nor elements"};
  seen.summary = scans::summarize(*elements);
  return Status::success();
}

bool capi::hasType(const record::Observation &seen, std::string_view type) {
  size_t open = type.find('<');
  std::string_view kind = type.substr(0, open);
  if (kind != "tensor" && kind != "memref" && kind != "vector") {
    // Only its runtime knows what a value of another dialect's type holds.
    return type.substr(0, 1) == "!" ||
           (type == seen.type->name && seen.shape.empty());
  }
  type.remove_prefix(open + 1);
  if (type.substr(0, 2) == "*x")
    type.remove_prefix(2);
  else
    for (int64_t size : seen.shape) {
      std::string_view stated = type.substr(0, type.find('x'));
      if (stated != "?" && stated != std::to_string(size))
        return false;
      type.remove_prefix(std::min(stated.size() + 1, type.size()));
    }
  const std::string &name = seen.type->name;
  return type.substr(0, name.size()) == name &&
         type.find_first_of(",>", name.size()) == name.size();
}

static std::optional<record::ArrayView>
findElements(const SondeSeenValue &given) {
  record::Observation seen;
  std::optional<record::ArrayView> elements;
  if (!given.elementType || failed(readLayout(given, seen, elements)))
    return std::nullopt;
  return elements;
}

static int toFlags(scans::Specials found) {
  bool hasInfinity = found.hasPositiveInfinity || found.hasNegativeInfinity;
  return (found.hasNan ? SondeHasNan : 0) |
         (hasInfinity ? SondeHasInfinity : 0);
}

const SondeElementType *sondeGetElementType(const char *name) {
  const record::ElementType &type = record::ElementType::get(name ? name : "");
  if (type.kind == record::ElementType::Unknown)
    return nullptr;
  return reinterpret_cast<const SondeElementType *>(&type);
}

int sondeFindSpecials(const SondeElementType *type, const void *elements,
                      int64_t count) {
  if (!elements)
    return 0;
  scans::ElementReader reader(
      *reinterpret_cast<const record::ElementType *>(type));
  return toFlags(
      reader.findSpecials(static_cast<const char *>(elements), count));
}

int sondeFindSpecialsIn(const SondeSeenValue *value) {
  std::optional<record::ArrayView> elements = findElements(*value);
  return elements ? toFlags(scans::findSpecials(*elements)) : -1;
}

bool sondeSummarize(const SondeSeenValue *value, SondeSummary *summary) {
  std::optional<record::ArrayView> elements = findElements(*value);
  if (!elements)
    return false;
  record::Summary found = scans::summarize(*elements);
  *summary = {found.nans,
              found.infinities,
              found.zeros,
              found.nanOffset.value_or(-1),
              found.infinityOffset.value_or(-1),
              found.min,
              found.max,
              found.mean,
              found.deviation,
              /*isRough=*/false,
              /*hasHash=*/true,
              found.hash};
  return true;
}
