//===- Comments.h - What the comments of a trace mean -----------*- C++ -*-===//

#ifndef SONDE_TARGET_THUNDER_COMMENTS_H
#define SONDE_TARGET_THUNDER_COMMENTS_H

#include "Target/Thunder/Source.h"
#include "Target/Thunder/Syntax.h"

namespace sonde::thunder {

/// Moves each comment to what it describes: a parameter's or a variable's type,
/// a statement's source line, or a call's header. Comments that stand for an
/// empty unpack become one, and the rest stay statements of their own. With the
/// types known, it also tells a `_` that is a variable from a placeholder.
mlir::LogicalResult interpretComments(const Source &source, Trace &trace);

} // namespace sonde::thunder

#endif // SONDE_TARGET_THUNDER_COMMENTS_H
