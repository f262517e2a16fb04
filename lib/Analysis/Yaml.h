//===- Yaml.h - Reads YAML files with located errors ------------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_YAML_H
#define SONDE_ANALYSIS_YAML_H

#include "Analysis/Frames.h"
#include "Support/Glob.h"
#include "mlir/IR/Diagnostics.h"
#include "sonde/Dialect/Trace/IR/TraceInterfaces.h"
#include "llvm/Support/YAMLTraits.h"

namespace sonde {

/// Runs `read` over the one YAML document in `text`, and turns LLVM's errors
/// into diagnostics.
mlir::LogicalResult
readYaml(llvm::MemoryBufferRef text, mlir::MLIRContext *context,
         llvm::function_ref<void(llvm::yaml::Input &)> read);

/// Returns the line on which the node that `io` is at starts.
Frame getYamlFrame(llvm::yaml::IO &io);

/// Maps the required key `version`, and refuses any but `supported`.
void mapVersion(llvm::yaml::IO &io, unsigned supported);

/// YAML takes quotes that an editor has curled for a part of the text, which
/// would then match nothing.
inline bool startsWithCurlyQuote(llvm::StringRef text) {
  return text.starts_with("\u201C") || text.starts_with("\u2018");
}

/// The base of `ScalarTraits` for a type that is only ever read.
template <typename T>
struct ReadOnlyScalar {
  static void output(const T &, void *, llvm::raw_ostream &) {
    llvm_unreachable("Sonde writes no YAML");
  }
  static llvm::yaml::QuotingType mustQuote(llvm::StringRef) {
    return llvm::yaml::QuotingType::Double;
  }
};

} // namespace sonde

template <>
struct llvm::yaml::ScalarTraits<sonde::trace::SyncKind>
    : sonde::ReadOnlyScalar<sonde::trace::SyncKind> {
  static StringRef input(StringRef text, void *, sonde::trace::SyncKind &kind) {
    auto parsed = sonde::trace::symbolizeSyncKind(text);
    kind = parsed.value_or(kind);
    return parsed ? ""
                  : "unknown kind of sync; expected scalar-read, branch, "
                    "loop-bound, dynamic-shape, d2h-copy, h2d-copy, wait, "
                    "callback, print, assert or error-check";
  }
};

template <>
struct llvm::yaml::ScalarTraits<sonde::Glob>
    : sonde::ReadOnlyScalar<sonde::Glob> {
  static StringRef input(StringRef text, void *, sonde::Glob &glob) {
    if (sonde::startsWithCurlyQuote(text))
      return "a pattern in these quotes would match nothing";
    std::optional<sonde::Glob> parsed = sonde::Glob::parse(text);
    if (!parsed)
      return "malformed pattern";
    glob = std::move(*parsed);
    return "";
  }
};

#endif // SONDE_ANALYSIS_YAML_H
