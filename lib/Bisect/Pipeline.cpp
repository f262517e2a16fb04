//===- Pipeline.cpp - Takes a pass pipeline apart -------------------------===//

#include "Bisect/Pipeline.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace sonde;

/// Returns the position of the next `,`, `(` or `)` outside a pass's options,
/// or else the length. Returns nothing if braces or quotes are left open.
static std::optional<size_t> findSeparator(StringRef text) {
  unsigned depth = 0;
  for (size_t index = 0; index < text.size(); ++index) {
    char c = text[index];
    if (depth == 0 && StringRef(",()").contains(c))
      return index;
    if (c == '"' || c == '\'')
      index = text.find(c, index + 1);
    if (index == StringRef::npos || (c == '}' && depth-- == 0))
      return std::nullopt;
    depth += c == '{';
  }
  return depth == 0 ? std::optional(text.size()) : std::nullopt;
}

static std::string nest(StringRef pass, ArrayRef<StringRef> anchors) {
  std::string text = pass.str();
  for (; anchors.size() > 1; anchors = anchors.drop_back())
    text = (anchors.back() + "(" + text + ")").str();
  return text;
}

std::string bisect::joinPipeline(ArrayRef<Pass> passes) {
  return "builtin.module(" +
         join(map_range(passes, std::mem_fn(&Pass::nested)), ",") + ')';
}

record::Status bisect::splitPipeline(StringRef text,
                                     std::vector<Pass> &passes) {
  record::Error unbalanced{
      "the brackets or quotes of the pipeline do not match"};
  SmallVector<StringRef> anchors;
  if (!text.ltrim().starts_with("builtin.module"))
    anchors.push_back("builtin.module");
  size_t numImplied = anchors.size();
  while (!text.empty()) {
    std::optional<size_t> end = findSeparator(text);
    if (!end)
      return unbalanced;
    StringRef word = text.take_front(*end).trim(),
              separator = text.substr(*end, 1);
    text = text.substr(*end + 1);
    if (separator == "(")
      anchors.push_back(word);
    else if (!word.empty())
      passes.push_back({word.str(), nest(word, anchors)});
    if (separator != ")")
      continue;
    if (anchors.size() == numImplied)
      return unbalanced;
    anchors.pop_back();
  }
  if (anchors.size() != numImplied)
    return unbalanced;
  return passes.empty() ? record::Error{"the pipeline has no passes"}
                        : record::Status::success();
}
