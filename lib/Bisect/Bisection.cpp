//===- Bisection.cpp - Finds the pass that changes the results ------------===//

#include "Bisect/Bisection.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace sonde;
using namespace sonde::bisect;
using record::Status;
namespace fs = std::filesystem;

fs::path Bisection::getStage(size_t stage) const {
  return tools.scratch / ("stage" + std::to_string(stage) + ".mlir");
}

static bool haveSameText(const fs::path &first, const fs::path &second) {
  auto lhs = MemoryBuffer::getFile(first.string()),
       rhs = MemoryBuffer::getFile(second.string());
  return lhs && rhs && (*lhs)->getBuffer() == (*rhs)->getBuffer();
}

/// Each pass runs once, or if it `startsOver` with those before it. One that
/// fails is left out.
Status Bisection::makeStages(bool startsOver) {
  originals = {0};
  for (size_t stage = 1; stage <= passes.size(); ++stage) {
    size_t previous = originals.back();
    ArrayRef<Pass> applied =
        ArrayRef(passes).take_front(stage).take_back(startsOver ? stage : 1);
    Status status =
        tools.applyPasses(joinPipeline(applied),
                          getStage(startsOver ? 0 : previous), getStage(stage));
    if (failed(status) && isBadPipeline(status.getError()))
      return record::Error{"cannot use '" + passes[stage - 1].text +
                           "': " + status.getMessage()};
    if (failed(status))
      obstacles.push_back({stage, /*isPassLeftOut=*/true, status.getMessage()});
    originals.push_back(
        failed(status) || haveSameText(getStage(previous), getStage(stage))
            ? previous
            : stage);
  }
  return Status::success();
}

static const record::RecordedResult *findResult(const record::Run &run,
                                                StringRef name) {
  auto result = find_if(
      run.results, [&](const auto &result) { return result.name == name; });
  return result == run.results.end() ? nullptr : &*result;
}

/// A run has no result for a buffer that it left as it was.
Status Bisection::readResults(const fs::path &folder, record::Run &run) const {
  Status status = record::readRun(folder, run);
  for (const record::RecordedResult &buffer : buffers)
    if (!findResult(run, buffer.name))
      run.results.push_back(buffer);
  return status;
}

Status Bisection::findChange(const fs::path &folder,
                             std::optional<Change> &found) {
  record::Run run;
  SONDE_RETURN_IF_FAILED(readResults(folder, run));
  for (const record::RecordedResult &expected : baseline.results) {
    const record::RecordedResult *actual = findResult(run, expected.name);
    if (!actual)
      return record::Error{"it has no '" + expected.name + "' to compare"};
    std::optional<diff::Dump> before, after;
    SONDE_RETURN_IF_FAILED(
        diff::Dump::open(baseline.folder, expected.stored, before));
    SONDE_RETURN_IF_FAILED(diff::Dump::open(folder, actual->stored, after));
    diff::Comparison comparison = diff::compareAlone(
        {expected.stored, &*before}, {actual->stored, &*after}, tolerances);
    if (comparison.outcome == diff::Comparison::Different) {
      found = {expected.name, comparison, expected.stored, actual->stored};
      break;
    }
  }
  return Status::success();
}

void Bisection::tryStage(size_t stage) {
  isTried[stage] = true;
  ++numRuns;
  std::optional<Change> found;
  fs::path folder = tools.scratch / "run";
  Status status =
      tools.runProgram(getStage(stage), folder, /*dumpsValues=*/false);
  if (succeeded(status))
    status = findChange(folder, found);
  if (failed(status)) {
    obstacles.push_back({stage, /*isPassLeftOut=*/false, status.getMessage()});
  } else if (found) {
    bad = stage;
    change = std::move(*found);
  } else {
    good = stage;
  }
}

/// Returns the untried stage between `good` and `end` that is nearest `target`.
std::optional<size_t> Bisection::findUntried(size_t target, size_t end) const {
  std::optional<size_t> nearest;
  for (size_t stage = good + 1; stage < end; ++stage)
    if (originals[stage] == stage && !isTried[stage] &&
        (!nearest || AbsoluteDifference(stage, target) <
                         AbsoluteDifference(*nearest, target)))
      nearest = stage;
  return nearest;
}

Status Bisection::diffPrograms(const fs::path &before, const fs::path &after) {
  fs::path first = tools.scratch / "before", second = tools.scratch / "after";
  SONDE_RETURN_IF_FAILED(tools.runProgram(before, first, /*dumpsValues=*/true));
  SONDE_RETURN_IF_FAILED(tools.runProgram(after, second, /*dumpsValues=*/true));
  std::optional<Change> found;
  SONDE_RETURN_IF_FAILED(findChange(second, found));
  if (!found) {
    vanishesWithProbes = true;
    return Status::success();
  }
  Status status = diff.emplace().compute(first, second, tolerances);
  if (failed(status))
    diff.reset();
  return status;
}

/// Probes that go through the pass name the ops as the user wrote them.
Status Bisection::probeBeforePass() {
  fs::path before = tools.scratch / "probed.mlir", after = before;
  SONDE_RETURN_IF_FAILED(tools.applyPasses("builtin.module(trace-insert-debug)",
                                           getStage(good), before));
  for (size_t stage = good + 1; stage <= *bad; ++stage) {
    if (originals[stage] != stage)
      continue;
    fs::path next =
        tools.scratch / ("probed" + std::to_string(stage) + ".mlir");
    SONDE_RETURN_IF_FAILED(
        tools.applyPasses(joinPipeline(passes[stage - 1]), after, next));
    after = next;
  }
  return diffPrograms(before, after);
}

Status Bisection::runBaseline() {
  fs::path folder = tools.scratch / "baseline";
  if (Status status =
          tools.runProgram(getStage(0), folder, /*dumpsValues=*/false);
      failed(status))
    return record::Error{"cannot run the program before any pass: " +
                         status.getMessage()};
  ++numRuns;
  SONDE_RETURN_IF_FAILED(readResults(folder, baseline));
  for (record::RecordedResult &result : baseline.results)
    if (result.hasNan &&
        [&] {
          std::optional<diff::Dump> dump;
          if (failed(diff::Dump::open(folder, result.stored, dump)))
            return false;
          result.stored.summary = diff::summarize(*dump, result.stored);
          return true;
        }() &&
        result.stored.summary->nans == result.stored.summary->elements)
      emptyResult = result.name;
  return baseline.results.empty()
             ? record::Error{"the program has no results to compare"}
             : Status::success();
}

void Bisection::narrowDown() {
  good = 0;
  isTried.assign(originals.size(), false);
  // Until a stage is wrong, the last one that runs decides.
  while (std::optional<size_t> stage =
             bad ? findUntried((good + *bad) / 2, *bad)
                 : findUntried(passes.size(), isTried.size()))
    tryStage(*stage);
}

/// A stale analysis shows only when the passes run in one process.
bool Bisection::differsAsAWhole() {
  fs::path whole = tools.scratch / "whole.mlir";
  return failed(tools.applyPasses(joinPipeline(passes), getStage(0), whole)) ||
         !haveSameText(whole, getStage(originals.back()));
}

Status Bisection::search() {
  SONDE_RETURN_IF_FAILED(runBaseline());
  SONDE_RETURN_IF_FAILED(makeStages(/*startsOver=*/false));
  narrowDown();
  if (!bad && obstacles.empty() && differsAsAWhole()) {
    SONDE_RETURN_IF_FAILED(makeStages(/*startsOver=*/true));
    narrowDown();
  }
  sort(obstacles, [](const Obstacle &lhs, const Obstacle &rhs) {
    return lhs.stage < rhs.stage;
  });
  if (!bad)
    return Status::success();

  // Probes that come after the pass cannot get in its way.
  if (failed(probeBeforePass()) || !diff || !diff->findFirst())
    if (Status failure = diffPrograms(getStage(good), getStage(*bad));
        failed(failure))
      probeFailure = failure.getMessage();
  return Status::success();
}

bool Bisection::isPreserved() const {
  return !bad && obstacles.empty() && emptyResult.empty();
}

std::vector<size_t> Bisection::getSuspects() const {
  std::vector<size_t> suspects;
  for (size_t stage = good + 1; bad && stage <= *bad; ++stage)
    if (originals[stage] == stage)
      suspects.push_back(stage);
  return suspects;
}
