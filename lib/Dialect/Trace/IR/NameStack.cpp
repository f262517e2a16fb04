//===- NameStack.cpp - The scope in JAX's names of ops --------------------===//

#include "Dialect/Trace/IR/NameStack.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace sonde::trace;

/// Adds the names of the calls that `loc` was inlined from, and then its own.
static void collectNames(Location loc, SmallVectorImpl<StringRef> &names) {
  if (auto call = dyn_cast<CallSiteLoc>(loc)) {
    collectNames(call.getCaller(), names);
    collectNames(call.getCallee(), names);
    return;
  }
  // A name around a line is a frame's, and one with a colon a primitive's.
  auto name = dyn_cast<NameLoc>(loc);
  if (!name || isa<FileLineColRange>(name.getChildLoc()))
    return;
  if (name.getName().getValue().ends_with(":"))
    collectNames(name.getChildLoc(), names);
  else
    names.push_back(name.getName());
}

namespace {
struct NameStack {
  void read(StringRef text);
  void addScope(StringRef scope);
  void dropRepeat();

  SmallVector<StringRef> scopes;
  StringRef previous;
  bool isBackward = false;
};
} // namespace

/// The backward of a checkpoint has the scopes around it twice.
void NameStack::dropRepeat() {
  for (size_t size = scopes.size() / 2; size > 0; --size) {
    ArrayRef<StringRef> last = ArrayRef(scopes).take_back(2 * size);
    if (last.take_front(size) == last.take_back(size))
      return scopes.pop_back_n(size);
  }
}

void NameStack::addScope(StringRef scope) {
  static constexpr StringLiteral ofJax[] = {
      "while",       "cond",      "checkpoint",      "rematted_computation",
      "closed_call", "shard_map", "custom_jvp_call", "custom_vjp_call",
      "body_pred",   ""};
  if (scope == "checkpoint" && isBackward)
    dropRepeat();
  if (scope == "rematted_computation")
    isBackward = false;
  bool isPart = (previous == "while" && scope == "body") ||
                (previous == "cond" && scope.starts_with("branch_"));
  bool isEinsum = scope.contains("->");
  if (!isPart && !isEinsum && !llvm::is_contained(ofJax, scope))
    scopes.push_back(scope);
  previous = scope;
}

/// A scope's name may have brackets of its own, as in `block(3)`.
static StringRef takeScope(StringRef text) {
  int depth = 0;
  return text.take_until([&](char c) {
    depth += (c == '(') - (c == ')');
    return depth < 0 || c == '/';
  });
}

void NameStack::read(StringRef text) {
  while (!text.empty()) {
    if (text.starts_with("jit(") || text.starts_with("pmap(")) {
      text = text.split(')').second;
    } else if (text.consume_front("transpose(")) {
      isBackward = true;
    } else if (!text.consume_front("jvp(") && !text.consume_front("vmap(")) {
      StringRef scope = takeScope(text);
      addScope(scope);
      text = text.substr(scope.size() + 1);
    }
  }
}

ScopeLoc sonde::trace::readNameStack(Location loc) {
  SmallVector<StringRef> names;
  collectNames(loc, names);
  if (names.empty() || !names.front().starts_with("jit("))
    return {loc};
  NameStack stack;
  // A name ends with that of its op, unless the op is a call of a `jit`.
  for (StringRef name : names) {
    if (name.ends_with(")"))
      stack.read(name);
    else if (name.contains('/'))
      stack.read(name.rsplit('/').first);
  }
  return {loc, StringAttr::get(loc.getContext(), llvm::join(stack.scopes, "/")),
          stack.isBackward};
}
