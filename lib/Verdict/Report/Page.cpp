//===- Page.cpp - The page that shows a run or a diff ---------------------===//

#include "Verdict/Report/Page.h"
#include "Support/JsonText.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace sonde;
using namespace sonde::report;

static constexpr StringLiteral kPage =
#include "Verdict/Report/Page.inc"
    ;

json::Object report::describePageRow(const plan::ProbeInfo &probe,
                                     SourceLines &sources) {
  std::string place =
      probe.file.empty() ? "" : probe.file + ':' + std::to_string(probe.line);
  return json::Object{{"name", toJsonText(probe.name)},
                      {"op", toJsonText(probe.op)},
                      {"place", toJsonText(place)},
                      {"code", toJsonText(getCode(probe, sources))}};
}

void report::printPage(StringRef kind, StringRef finding,
                       function_ref<void(json::OStream &)> addRanks,
                       raw_ostream &os) {
  std::string data;
  raw_string_ostream dataStream(data);
  json::OStream json(dataStream);
  json.object([&] {
    json.attribute("kind", kind);
    json.attributeArray("ranks", [&] { addRanks(json); });
  });

  auto [head, rest] = kPage.split("@FINDING@");
  auto [middle, tail] = rest.split("@DATA@");
  os << head;
  printHTMLEscaped(finding, os);
  os << middle;
  // No text may close the script element that holds it.
  for (char c : data) {
    if (c == '<')
      os << "\\u003c";
    else
      os << c;
  }
  os << tail;
}
