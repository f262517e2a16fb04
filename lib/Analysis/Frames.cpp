//===- Frames.cpp - Source frames in locations ----------------------------===//

#include "Analysis/Frames.h"
#include "Dialect/Trace/IR/Locations.h"
#include "Support/Printable.h"

using namespace mlir;
using namespace sonde;

bool Frame::isIn(StringRef path) const {
  path.consume_front("./");
  StringRef rest = file;
  return rest.consume_back(path) &&
         (rest.empty() || rest.ends_with("/") || rest.ends_with("\\"));
}

Location Frame::getLoc(MLIRContext *context) const {
  if (file.empty())
    return UnknownLoc::get(context);
  return FileLineColLoc::get(context, printable(file), line,
                             std::max(column, 1U));
}

static Frame toFrame(FileLineColRange loc) {
  return {loc.getFilename().str(), loc.getStartLine(), loc.getStartColumn(), "",
          ""};
}

static void appendFrames(Location loc, std::vector<Frame> &frames) {
  // Callers nest to the right, and a stack can be deep.
  while (auto call = dyn_cast<CallSiteLoc>(loc)) {
    appendFrames(call.getCallee(), frames);
    loc = call.getCaller();
  }
  if (auto position = dyn_cast<FileLineColRange>(loc)) {
    frames.push_back(toFrame(position));
  } else if (auto statement = trace::StatementLoc::lookup(loc)) {
    frames.push_back(toFrame(statement->source));
    frames.back().text = statement->text.str();
  } else if (auto name = dyn_cast<NameLoc>(loc)) {
    appendFrames(name.getChildLoc(), frames);
    // A name around anything else is that of an op or a scope.
    if (isa<FileLineColRange>(name.getChildLoc()))
      frames.back().function = name.getName().str();
  } else if (auto opaque = dyn_cast<OpaqueLoc>(loc)) {
    appendFrames(opaque.getFallbackLocation(), frames);
  } else if (auto fused = dyn_cast<FusedLoc>(loc)) {
    // The parts are alternatives and not callers, so one stack has to do.
    size_t before = frames.size();
    for (Location part : fused.getLocations())
      if (frames.size() == before)
        appendFrames(part, frames);
  }
}

std::vector<Frame> sonde::getFrames(Location loc) {
  std::vector<Frame> frames;
  appendFrames(loc, frames);
  return frames;
}

const Frame *sonde::findUserFrame(ArrayRef<Frame> frames,
                                  ArrayRef<std::string> libraryPaths) {
  static constexpr StringLiteral installed[] = {"site-packages",
                                                "dist-packages", "/lib/python",
                                                "<eval_with_key>", "<frozen "};
  const Frame *frame = llvm::find_if(frames, [&](const Frame &frame) {
    auto isInPath = [&](StringRef part) {
      return StringRef(frame.file).contains(part);
    };
    return llvm::none_of(installed, isInPath) &&
           llvm::none_of(libraryPaths, isInPath);
  });
  return frame == frames.end() ? nullptr : frame;
}

Frame sonde::getBestFrame(Location loc, ArrayRef<std::string> libraryPaths) {
  std::vector<Frame> frames = getFrames(loc);
  if (const Frame *frame = findUserFrame(frames, libraryPaths))
    return *frame;
  return frames.empty() ? Frame() : frames.front();
}
