//===- Dumper.cpp - The `dump` probe --------------------------------------===//

#include "Runtime/Probes/Dumper.h"
#include "Record/Npy.h"

using namespace sonde;
using runtime::Dumper;

record::Status Dumper::dump(const SeenHit &hit, size_t value,
                            std::string &file) {
  const Probe &probe = hit.source;
  std::optional<record::ArrayView> array = hit.getElements(value);
  if (!array && !hit.summarize(value))
    return record::Status::success();
  // The op that computed an operand has dumped it.
  if (!probe.info.isPost && !probe.info.values[value].sources.empty())
    return record::Status::success();
  std::unique_lock lock(mutex);
  if (!settings.dumpsHit(hit.hit)) {
    ++counts.filtered;
    return record::Status::success();
  }
  // Another runtime stops keeping elements when the budget is spent.
  if (!array) {
    if (counts.overBudget > 0)
      ++counts.overBudget;
    else
      ++counts.filtered;
    return record::Status::success();
  }
  if (!array->type->isStorable()) {
    ++counts.unsupported;
    return record::Status::success();
  }
  // A file takes whole blocks, its header too. That also bounds their number.
  constexpr uint64_t kBlock = 4096, kHeader = 128;
  uint64_t bytes = array->countElements() * array->type->bytes;
  uint64_t cost = (bytes + kHeader + kBlock - 1) / kBlock * kBlock;
  if (cost > settings.dumpBytes - spent) {
    ++counts.overBudget;
    return record::Status::success();
  }
  spent += cost;
  counts.bytes += bytes;
  std::error_code ignored;
  if (counts.files == 0)
    std::filesystem::create_directory(folder / record::kDumpFolder, ignored);
  ++counts.files;
  lock.unlock();

  std::string name =
      std::string(record::kDumpFolder) + '/' + std::to_string(probe.id) + '-' +
      record::toFileName(probe.info.name) + "-hit" + std::to_string(hit.hit) +
      "-value" + std::to_string(value) + ".npy";
  SONDE_RETURN_IF_FAILED(record::writeNpy(folder / name, *array));
  file = name;
  return record::Status::success();
}

record::DumpCounts Dumper::getCounts() {
  std::scoped_lock lock(mutex);
  return counts;
}
