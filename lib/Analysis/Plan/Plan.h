//===- Plan.h - What is known of the probes before a run --------*- C++ -*-===//
//
// The passes write a plan, and the code that judges runs reads it. So this
// header uses neither MLIR nor LLVM. docs/run-folder.md says how a plan is
// stored.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_ANALYSIS_PLAN_PLAN_H
#define SONDE_ANALYSIS_PLAN_PLAN_H

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sonde::plan {

inline constexpr const char *kFormatName = "sonde-plan";
inline constexpr int kFormatVersion = 1;

/// A value that a probe observes.
struct ValueInfo {
  /// The MLIR type.
  std::string type;
  /// The trace's name for the value, or nothing.
  std::string variable;
  /// Whether the op reads its elements, and whether it defines them. Neither
  /// holds for memory that is only allocated.
  bool isRead = false, isWritten = false;
  /// Whether the op may write over it through another operand.
  bool isAliased = false;
  /// The post probes of the ops that may have computed its elements. The list
  /// is cut short where there are many.
  std::vector<size_t> sources;
  bool hasMoreSources = false;
  /// The nearest probed values that it may be or come from, copies too. Each is
  /// a post probe and one of its values.
  std::vector<std::pair<size_t, size_t>> makers;
  /// For a result, the primitive that computes it, if the op has several.
  std::string prim;
  /// The argument of the program that its elements may be copies of.
  std::string input;
};

/// How an op's outputs depend on its operands.
enum class Dependence : uint8_t {
  Any,
  /// Each element on those at its place, as NumPy broadcasts them.
  Elementwise,
  /// Each element is a copy of one.
  Copy,
};

/// How a value leaves the program. The lowering of probes adds one for each
/// exit, after the user's. Only blame sees those.
enum class Exit : uint8_t {
  None,
  /// As a result, or on its way to a print, a call or memory.
  Value,
  /// In memory, which may also hold what it held before.
  Memory,
  /// As a loss, which may not be infinite either.
  Loss,
};

struct ProbeInfo {
  bool isExit() const { return exit != Exit::None; }

  /// Returns true for what the op defines, in a post probe, or else reads.
  bool isSubject(size_t value) const {
    return isPost ? values[value].isWritten : values[value].isRead;
  }

  std::string name, op;
  bool isPost = false;
  std::string file;
  unsigned line = 0, column = 0;
  /// The text of that line, and the op's place in its trace, where known.
  std::string code, traceFile;
  unsigned traceLine = 0;
  /// The innermost frame, if that is in a library that the user's line calls.
  std::string libraryFile;
  unsigned libraryLine = 0;
  /// The part of the model that the op runs in, such as `blocks.7.norm`.
  std::optional<std::string> modulePath;
  /// If so, the file and the line are those of its forward op, where known.
  bool isBackward = false;
  /// Whether it is hit once in each iteration of a loop.
  bool isInLoop = false;
  Dependence dependence = Dependence::Any;
  /// Whether the first operand chooses between the other two, by element.
  bool selects = false;
  /// Whether it chooses its elements by a mask, and so computes none.
  bool masks = false;
  /// Whether its results also depend on what other ranks hold.
  bool receives = false;
  Exit exit = Exit::None;
  /// On an exit, whether the program has others that the back end cannot see.
  bool hasUnseenPeers = false;
  /// A hash of the op's constants, or nothing if they are not known.
  std::string signature;
  /// The op's results come first, then its operands.
  std::vector<ValueInfo> values;
  size_t numResults = 0;
};

/// These return the stored name of each of an enum's values.
constexpr std::array<std::string_view, 3> getNames(Dependence) {
  return {"any", "elementwise", "copy"};
}
constexpr std::array<std::string_view, 4> getNames(Exit) {
  return {"none", "value", "memory", "loss"};
}

/// These call `visit(key, field)` on the fields that are stored only if they
/// differ from a blank one. No key may change.
template <typename Value, typename Visitor>
void forEachValueDetail(Value &value, Visitor visit) {
  visit("variable", value.variable);
  visit("read", value.isRead);
  visit("written", value.isWritten);
  visit("aliased", value.isAliased);
  visit("sources", value.sources);
  visit("more_sources", value.hasMoreSources);
  visit("makers", value.makers);
  visit("prim", value.prim);
  visit("input", value.input);
}
template <typename Probe, typename Visitor>
void forEachProbeDetail(Probe &probe, Visitor visit) {
  visit("code", probe.code);
  visit("trace_file", probe.traceFile);
  visit("trace_line", probe.traceLine);
  visit("library_file", probe.libraryFile);
  visit("library_line", probe.libraryLine);
  visit("module_path", probe.modulePath);
  visit("backward", probe.isBackward);
  visit("in_loop", probe.isInLoop);
  visit("signature", probe.signature);
  visit("dependence", probe.dependence);
  visit("selects", probe.selects);
  visit("masks", probe.masks);
  visit("receives", probe.receives);
  visit("exit", probe.exit);
  visit("unseen_peers", probe.hasUnseenPeers);
}

} // namespace sonde::plan

#endif // SONDE_ANALYSIS_PLAN_PLAN_H
