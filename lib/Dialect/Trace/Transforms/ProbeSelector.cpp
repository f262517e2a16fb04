//===- ProbeSelector.cpp - Chooses the ops to probe -----------------------===//

#include "Dialect/Trace/Transforms/ProbeSelector.h"
#include "Analysis/Flow/Calls.h"
#include "Analysis/Frames.h"
#include "Dialect/Trace/IR/Expressions.h"
#include "Dialect/Trace/IR/Locations.h"
#include "sonde/Dialect/Trace/IR/TraceOps.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace sonde::trace;
using namespace sonde::flow;

static constexpr StringLiteral kOptionNames[] = {"ops", "functions", "sources"};

FailureOr<ProbeSelector> ProbeSelector::create(Location loc,
                                               ArrayRef<std::string> ops,
                                               ArrayRef<std::string> functions,
                                               ArrayRef<std::string> sources) {
  ProbeSelector selector;
  for (auto [kind, texts] :
       {std::pair(Op, ops), std::pair(Function, functions)}) {
    for (StringRef text : texts) {
      std::optional<Glob> pattern = Glob::parse(text.ltrim('@'));
      if (!pattern)
        return emitError(loc) << "selector " << kOptionNames[kind] << "="
                              << text << ": a bracket or a brace is left open";
      selector.entries.push_back({kind, text, *pattern});
    }
  }

  for (StringRef text : sources) {
    Entry entry{Source, text};
    auto [path, lines] = text.rsplit(':');
    bool hasLines = !lines.empty() && llvm::isDigit(lines.front());
    entry.path = hasLines ? path : text;
    auto [first, last] = lines.split('-');
    if (hasLines && (first.getAsInteger(10, entry.firstLine) ||
                     (lines.contains('-') ? last : first)
                         .getAsInteger(10, entry.lastLine) ||
                     entry.firstLine > entry.lastLine))
      return emitError(loc) << "selector sources=" << text
                            << ": expected FILE, FILE:LINE or FILE:FIRST-LAST";
    selector.entries.push_back(entry);
  }
  return selector;
}

bool ProbeSelector::matches(const Entry &entry, Operation *op) {
  if (entry.kind == Op) {
    auto symbol = dyn_cast<SymbolOp>(op);
    return entry.pattern.matches(op->getName().getStringRef()) ||
           (symbol && (entry.pattern.matches(symbol.getCallee()) ||
                       entry.pattern.matches(dropModule(symbol.getCallee()))));
  }
  if (entry.kind == Function) {
    Operation *function = getEnclosingFunction(op);
    return function && entry.pattern.matches(getFunctionName(function));
  }
  std::vector<Frame> frames = getFrames(op->getLoc());
  if (std::optional<StatementLoc> loc = StatementLoc::lookup(op->getLoc()))
    frames.push_back(getBestFrame(loc->inTrace));
  return llvm::any_of(frames, [&](const Frame &frame) {
    return frame.isIn(entry.path) && frame.line >= entry.firstLine &&
           frame.line <= entry.lastLine;
  });
}

bool ProbeSelector::selects(Operation *op) {
  unsigned kindsGiven = 0, kindsMet = 0;
  for (Entry &entry : entries) {
    kindsGiven |= 1U << entry.kind;
    if (!matches(entry, op))
      continue;
    entry.hasMatched = true;
    kindsMet |= 1U << entry.kind;
  }
  hasSelected |= kindsMet == kindsGiven;
  return kindsMet == kindsGiven;
}

LogicalResult ProbeSelector::checkAllMatched(Location loc) const {
  LogicalResult result = success();
  for (const Entry &entry : entries)
    if (!entry.hasMatched)
      result = emitError(loc)
               << "selector " << kOptionNames[entry.kind] << "=" << entry.text
               << " matches no op that can be probed at this depth";
  if (succeeded(result) && !entries.empty() && !hasSelected)
    return emitError(loc, "no op matches all the selectors together");
  return result;
}
