//===- BisectReport.cpp - Says which pass changes the results -------------===//

#include "Bisect/BisectReport.h"
#include "Support/JsonText.h"
#include "Verdict/Report/DiffReport.h"
#include "Verdict/Report/TerminalText.h"

using namespace llvm;
using namespace sonde;
using namespace sonde::report;
using bisect::Bisection;

static std::string describePass(const Bisection &bisection, size_t stage) {
  return "pass " + std::to_string(stage) + " of " +
         std::to_string(bisection.passes.size()) + ", '" +
         printable(bisection.passes[stage - 1].text) + "'";
}

static std::string describeChange(const bisect::Change &change) {
  return printable(change.name) + ": " +
         describeComparison(change.comparison, change.before, change.after);
}

static const diff::Pair *findDivergence(const Bisection &bisection) {
  return bisection.diff ? bisection.diff->findFirst() : nullptr;
}

static void printCulprit(const Bisection &bisection, raw_ostream &os) {
  std::vector<size_t> suspects = bisection.getSuspects();
  if (suspects.size() == 1) {
    os << "The results change in " << describePass(bisection, suspects[0])
       << '\n';
  } else {
    os << "The results change in one of these, as the stages between cannot be "
          "run:\n";
    for (size_t stage : suspects)
      os << "  " << describePass(bisection, stage) << '\n';
  }
  os << "  " << describeChange(bisection.change) << '\n';
  if (bisection.vanishesWithProbes)
    os << "Probing makes the difference vanish: with probes in the program, "
          "the pass keeps the results\n";
  if (findDivergence(bisection)) {
    if (bisection.vanishesWithProbes)
      os << "With probes added after the pass instead:\n";
    printFirstDifference(*bisection.diff, os);
  } else {
    os << "Probes do not name the op: "
       << (bisection.probeFailure.empty()
               ? "no op that is in both programs differs"
               : printable(bisection.probeFailure))
       << '\n';
  }
}

void bisect::printText(const Bisection &bisection, raw_ostream &os) {
  if (bisection.bad)
    printCulprit(bisection, os);
  else if (bisection.isPreserved())
    os << "The pipeline keeps the results\n";
  else if (!bisection.emptyResult.empty())
    os << printable(bisection.emptyResult)
       << " is all NaN before any pass, so it shows nothing; choose other "
          "inputs with --input\n";
  else
    os << "The stages that run keep the results, but not all could be "
          "checked\n";
  for (const Bisection::Obstacle &obstacle : bisection.obstacles)
    os << (obstacle.isPassLeftOut ? "Left out "
                                  : "Cannot run the program after ")
       << describePass(bisection, obstacle.stage) << ": "
       << printable(obstacle.reason) << '\n';
  os << "Ran the program " << bisection.numRuns
     << (bisection.numRuns == 1 ? " time" : " times") << " without probes\n";
}

void bisect::printJson(const Bisection &bisection, raw_ostream &os) {
  auto toObject = [&](size_t stage) {
    return json::Object{{"number", stage},
                        {"pass", toJsonText(bisection.passes[stage - 1].text)}};
  };
  json::Array suspects, obstacles;
  for (size_t stage : bisection.getSuspects())
    suspects.push_back(toObject(stage));
  for (const Bisection::Obstacle &obstacle : bisection.obstacles) {
    json::Object object = toObject(obstacle.stage);
    object["left_out"] = obstacle.isPassLeftOut;
    object["reason"] = toJsonText(obstacle.reason);
    obstacles.push_back(std::move(object));
  }
  json::Value change = nullptr;
  if (bisection.bad)
    change =
        json::Object{{"result", toJsonText(bisection.change.name)},
                     {"count", bisection.change.comparison.count},
                     {"index", bisection.change.comparison.index},
                     {"text", toJsonText(describeChange(bisection.change))}};
  const diff::Pair *divergence = findDivergence(bisection);
  os << json::Value(json::Object{
            {"format", "sonde-bisect"},
            {"format_version", 1},
            {"pass", suspects.size() == 1
                         ? toJsonText(bisection.passes[*bisection.bad - 1].text)
                         : nullptr},
            {"suspects", std::move(suspects)},
            {"change", std::move(change)},
            {"first_divergence",
             divergence ? json::Value(toJson(*bisection.diff, *divergence))
                        : nullptr},
            {"vanishes_with_probes", bisection.vanishesWithProbes},
            {"obstacles", std::move(obstacles)},
            {"run_count", bisection.numRuns}})
     << '\n';
}
