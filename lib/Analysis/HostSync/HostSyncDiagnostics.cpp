//===- HostSyncDiagnostics.cpp - Host syncs as diagnostics ----------------===//

#include "Support/Printable.h"
#include "sonde/Analysis/HostSync.h"

using namespace mlir;
using namespace sonde;
using trace::SyncKind;

static StringRef getAction(SyncKind kind) {
  switch (kind) {
  case SyncKind::DeviceToHostCopy:
    return "copies to the host";
  case SyncKind::HostToDeviceCopy:
    return "copies to the device";
  case SyncKind::Wait:
    return "waits for";
  case SyncKind::Callback:
    return "calls the host with";
  default:
    return "reads";
  }
}

std::string HostSync::getMessage() const {
  std::string message;
  llvm::raw_string_ostream os(message);
  os << "host sync (" << stringifySyncKind(kind) << "): '" << op << "' ";
  if (!callee.empty())
    os << "of '" << callee << "' ";
  if (type.empty())
    os << "makes the host and the device wait for each other";
  else
    os << getAction(kind) << " a " << type;
  if (!description.empty())
    os << " (" << description << ")";
  if (!call.empty())
    os << ", as part of '" << call << "'";
  if (loop)
    os << ", in a loop";
  if (frames.empty() && !function.empty())
    os << ", in '" << function << "'";
  if (run && run->isAssumed)
    os << "; the value does not exist, so the path from here was assumed";
  return message;
}

const Frame *HostSync::getLibraryFrame() const {
  bool isUsers = frames.empty() ||
                 (frames[0].file == frame.file && frames[0].line == frame.line);
  return run && !isUsers ? frames.data() : nullptr;
}

/// A location in an MLIR file is a stack of one frame, but is not Python's.
static bool hasPythonStack(const HostSync &sync) {
  return sync.traceLine || sync.frames.size() > 1 ||
         (!sync.frames.empty() &&
          (!sync.frames[0].function.empty() ||
           StringRef(sync.frame.file).ends_with(".py")));
}

InFlightDiagnostic sonde::emitHostSync(MLIRContext *context,
                                       const HostSync &sync,
                                       DiagnosticSeverity severity,
                                       bool notes) {
  InFlightDiagnostic diag =
      context->getDiagEngine().emit(sync.frame.getLoc(context), severity);
  diag << printable(sync.getMessage());
  if (sync.run && sync.run->count > 1)
    diag << ", " << sync.run->count << " times";
  if (!notes)
    return diag;

  auto note = [&](const Frame &frame, const Twine &text) -> Diagnostic & {
    return diag.attachNote(
               (frame.file.empty() ? sync.frame : frame).getLoc(context))
           << printable(text.str());
  };
  if (hasPythonStack(sync)) {
    for (auto [depth, frame] : llvm::enumerate(sync.frames)) {
      Diagnostic &line = note(frame, "frame #" + Twine(depth));
      if (!frame.function.empty())
        line << " in '" + printable(frame.function) + "'";
      if (StringRef text = StringRef(frame.text).trim(); !text.empty())
        line << ": " + printable(text);
    }
  }
  if (sync.traceLine)
    note(*sync.traceLine, "at this line of the trace");
  for (const Frame &caller : sync.callers)
    note(caller, "'" + sync.function + "' is called here");
  for (const auto *remark :
       {&sync.producer, &sync.origin, &sync.feeds, &sync.loop})
    if (*remark)
      note((*remark)->frame, (*remark)->text);
  if (sync.kind == SyncKind::Branch)
    note(sync.frame, "tracing a branch on a tensor's value freezes one path");
  note(sync.frame, "hint: " + sync.hint);
  return diag;
}

void sonde::emitStaleWaiver(MLIRContext *context, const Waiver &waiver) {
  emitWarning(waiver.frame.getLoc(context))
      << "stale waiver: no host sync needs \"" + printable(waiver.reason) +
             "\"";
}
