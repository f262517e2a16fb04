//===- Dumper.cpp - The `dump` probe --------------------------------------===//

#include "Runtime/Probes/Dumper.h"
#include "Record/Npy.h"
#include "Record/Scans/Summarize.h"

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
  lock.unlock();
  return write(*array,
               std::to_string(probe.id) + '-' +
                   record::toFileName(probe.info.name) + "-hit" +
                   std::to_string(hit.hit) + "-value" + std::to_string(value),
               file);
}

record::Status Dumper::dumpResult(const record::ArrayView &array,
                                  std::string &file) {
  return write(array, "result" + std::to_string(numResults++), file);
}

record::Status Dumper::write(const record::ArrayView &array,
                             const std::string &name, std::string &file) {
  // A file takes whole blocks, its header too. That also bounds their number.
  constexpr uint64_t kBlock = 4096, kHeader = 128;
  // Many ops and steps read one weight, so a large content is stored once.
  constexpr uint64_t kMinShared = 1 << 16;
  uint64_t bytes = array.countElements() * array.type->bytes;
  bool isShared = bytes >= kMinShared && array.type->isStorable();
  std::tuple content(isShared ? scans::summarize(array).hash : 0, array.type,
                     array.shape);
  std::string path = std::string(record::kDumpFolder) + '/' + name + ".npy";

  std::unique_lock lock(mutex);
  if (!array.type->isStorable()) {
    ++counts.unsupported;
    return record::Status::success();
  }
  std::error_code code;
  auto earlier = written.find(content);
  bool isLinked = false;
  if (earlier != written.end() && kBlock <= settings.dumpBytes - spent) {
    std::filesystem::create_hard_link(folder / earlier->second, folder / path,
                                      code);
    isLinked = !code;
  }
  uint64_t cost =
      isLinked ? kBlock : (bytes + kHeader + kBlock - 1) / kBlock * kBlock;
  if (cost > settings.dumpBytes - spent) {
    ++counts.overBudget;
    return record::Status::success();
  }
  spent += cost;
  counts.bytes += isLinked ? 0 : bytes;
  if (counts.files++ == 0)
    std::filesystem::create_directory(folder / record::kDumpFolder, code);
  if (!isLinked) {
    lock.unlock();
    // What a killed run has left under this name may be a link to another dump.
    std::filesystem::remove(folder / path, code);
    SONDE_RETURN_IF_FAILED(record::writeNpy(folder / path, array));
    lock.lock();
  }
  if (isShared && !isLinked)
    written[content] = path;
  file = path;
  return record::Status::success();
}

record::DumpCounts Dumper::getCounts() {
  std::scoped_lock lock(mutex);
  return counts;
}
