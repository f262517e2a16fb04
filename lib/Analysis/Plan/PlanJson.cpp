//===- PlanJson.cpp - Writes a plan as JSON -------------------------------===//

#include "Analysis/Plan/PlanJson.h"
#include "Support/TextFile.h"
#include "mlir/IR/Diagnostics.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::plan;

namespace {
struct DetailPrinter {
  template <typename Field>
  void operator()(StringRef key, const Field &field) const {
    printUnlessBlank(json, key, field);
  }
  void operator()(StringRef key,
                  const std::vector<std::pair<size_t, size_t>> &pairs) const {
    llvm::json::Array list;
    for (auto [first, second] : pairs)
      list.push_back(llvm::json::Array{first, second});
    if (!list.empty())
      json.attribute(key, std::move(list));
  }
  void operator()(StringRef key, const std::optional<std::string> &text) const {
    if (text)
      json.attribute(key, toJsonText(*text));
  }

  llvm::json::OStream &json;
};
} // namespace

void plan::printProbe(llvm::json::OStream &json, const ProbeInfo &probe,
                      function_ref<void(size_t)> addToValue) {
  json.attribute("name", toJsonText(probe.name));
  json.attribute("op", toJsonText(probe.op));
  json.attribute("phase", probe.isPost ? "post" : "pre");
  json.attribute("file", toJsonText(probe.file));
  json.attribute("line", probe.line);
  json.attribute("column", probe.column);
  json.attribute("results", probe.numResults);
  json.attributeArray("values", [&] {
    for (size_t index = 0; index < probe.values.size(); ++index) {
      json.object([&] {
        json.attribute("type", toJsonText(probe.values[index].type));
        forEachValueDetail(probe.values[index], DetailPrinter{json});
        if (addToValue)
          addToValue(index);
      });
    }
  });
  forEachProbeDetail(probe, DetailPrinter{json});
}

static bool isEmptyOrHasFormat(StringRef path, StringRef formatName) {
  std::unique_ptr<llvm::MemoryBuffer> old = openSourceFile(path, /*root=*/"");
  if (!old || old->getBufferSize() == 0)
    return true;
  std::optional<llvm::json::Value> json = llvm::expectedToOptional(
      llvm::json::parse(decodeText(old->getBuffer()).value_or("")));
  return json && json->getAsObject() &&
         json->getAsObject()->getString("format") == formatName;
}

LogicalResult plan::writePlanFile(Location loc, StringRef path, StringRef text,
                                  StringRef formatName, StringRef noun) {
  auto refuse = [&] {
    return emitError(loc) << "cannot write the " << noun << " '" << path
                          << "': ";
  };
  if (!isEmptyOrHasFormat(path, formatName))
    return refuse() << "it exists, and is no " << noun;
  if (std::error_code code =
          writeFile(path, [&](raw_ostream &os) { os << text; }))
    return refuse() << code.message();
  return success();
}
