//===- Pipeline.cpp - Takes a pass pipeline apart -------------------------===//

#include "Bisect/Pipeline.h"
#include "llvm/ADT/StringExtras.h"

using namespace sonde;
using llvm::ArrayRef;
using llvm::SmallVector;
using llvm::StringRef;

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

StringRef bisect::PassCall::getName() const {
  return StringRef(text).split('{').first.rtrim();
}

StringRef bisect::findOption(StringRef pass, StringRef name) {
  StringRef value = pass.split((name + "=").str()).second;
  if (value.starts_with("'") || value.starts_with("\""))
    return value.drop_front().split(value.front()).first;
  return value.take_until([](char c) { return c == ' ' || c == '}'; });
}

std::string bisect::joinPipeline(ArrayRef<PassCall> passes) {
  std::vector<std::string> words;
  for (const PassCall &pass : passes) {
    // A library cannot be loaded twice.
    for (const std::string &loader : pass.setup)
      if (!llvm::is_contained(words, loader))
        words.push_back(loader);
    words.push_back(pass.nested);
  }
  return "builtin.module(" + llvm::join(words, ",") + ')';
}

static void addPass(StringRef text, ArrayRef<StringRef> anchors,
                    std::vector<bisect::PassCall> &passes) {
  bisect::PassCall pass{text.str(), nest(text, anchors), "", {}};
  for (const bisect::PassCall &earlier : passes)
    if (pass.isInterpreter() &&
        earlier.getName() == "transform-preload-library")
      pass.setup.push_back(earlier.nested);
  passes.push_back(std::move(pass));
}

record::Status bisect::splitPipeline(StringRef text,
                                     std::vector<PassCall> &passes) {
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
      addPass(word, anchors, passes);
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
