//===- MapLinalg.cpp - Shares a linalg op out among threads ---------------===//
//
// Each output element gets a thread. A reduction may instead get a warp, whose
// lanes read side by side and combine their totals by shuffles. If that leaves
// the device idle, it is also cut into parts, which a second launch combines.
// Nothing is atomic, so every run gives the same bits.
//
//===----------------------------------------------------------------------===//

#include "Reference/Codegen/Nvptx/Launch.h"
#include "Reference/Codegen/Nvptx/Mapping.h"
#include "Support/DeviceMemory.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::nvptx;
using linalg::LinalgOp;

/// About as many threads as keep a large GPU busy.
static constexpr int64_t kBusyThreads = 1 << 17;
/// Fewer steps than this do not pay for combining a thread's total.
static constexpr int64_t kMinSteps = 16;
static constexpr int64_t kMinParts = 4, kMaxParts = 1024;

namespace {
class LinalgMapper {
public:
  /// `starts` holds what each output is known to be full of, or null.
  LinalgMapper(LinalgOp op, ArrayRef<Value> starts);

  void run(bool maySplit);

private:
  void sortLoops();
  void findCombiners();
  bool readsAlongReduction();
  void chooseSharing(bool maySplit);

  void buildThread(Value thread);
  SmallVector<Value> buildBody(ValueRange totals);
  void storeTotals(ValueRange totals, Value part);
  void combineParts();
  Value combine(size_t output, Value lhs, Value rhs);
  SmallVector<Value> getIndices(OpOperand &operand);
  Value getStart(size_t output);
  void moveTo(ArrayRef<unsigned> dims, const Box &box, Value number);
  Value index(int64_t number) {
    return arith::ConstantIndexOp::create(builder, number);
  }

  LinalgOp op;
  SmallVector<Value> starts;
  ImplicitLocOpBuilder builder;
  /// The loops that threads share out, and those that each thread runs.
  SmallVector<unsigned> sharedDims, innerDims;
  Box shared, inner;
  /// Whether a thread stays at one element of each output.
  bool accumulates = true;
  /// For each output, the op that adds to it. It is empty unless all have one.
  SmallVector<Operation *> combiners;
  int64_t numLanes = 1, numParts = 1;
  SmallVector<Value> partTotals;
  /// The current position in each loop.
  SmallVector<Value> point;
};
} // namespace

LinalgMapper::LinalgMapper(LinalgOp op, ArrayRef<Value> starts)
    : op(op), starts(starts), builder(op.getLoc(), op) {
  sortLoops();
  findCombiners();
}

void LinalgMapper::sortLoops() {
  auto outputMaps = llvm::to_vector(
      ArrayRef(op.getIndexingMapsArray()).take_back(op.getNumDpsInits()));
  point.assign(op.getNumLoops(), index(0));
  for (auto [dim, range] :
       llvm::enumerate(op.createLoopRanges(builder, op.getLoc()))) {
    if (isOneInteger(range.size))
      continue;
    AffineExpr loop = builder.getAffineDimExpr(dim);
    bool isShared = llvm::all_of(outputMaps, [&](AffineMap map) {
      return llvm::is_contained(map.getResults(), loop);
    });
    (isShared ? sharedDims : innerDims).push_back(dim);
    (isShared ? shared : inner)
        .sizes.push_back(
            getValueOrCreateConstantIndexOp(builder, op.getLoc(), range.size));
    for (AffineMap map : outputMaps)
      accumulates &= isShared || !map.isFunctionOfDim(dim);
  }
}

static bool isSplittable(Operation *combiner) {
  Type type = combiner->getResult(0).getType();
  // Upstream makes the least and the greatest `index` with a wrong width.
  bool fitsShuffle =
      type.isIndex()
          ? isa<arith::AddIOp, arith::MulIOp>(combiner)
          : type.isIntOrFloat() && type.getIntOrFloatBitWidth() <= 64;
  return fitsShuffle && arith::getNeutralElement(combiner);
}

void LinalgMapper::findCombiners() {
  for (auto [total, next] : llvm::zip_equal(
           op.getRegionOutputArgs(), op.getBlock()->back().getOperands())) {
    Operation *combiner = next.getDefiningOp();
    if (!accumulates || !combiner || !total.hasOneUse() || !next.hasOneUse() ||
        *total.user_begin() != combiner || !isSplittable(combiner))
      return combiners.clear();
    combiners.push_back(combiner);
  }
}

/// Returns true if neighbouring threads would read rows that are far apart.
bool LinalgMapper::readsAlongReduction() {
  return sharedDims.empty() ||
         llvm::any_of(op.getDpsInputOperands(), [&](OpOperand *input) {
           AffineMap map = op.getMatchingIndexingMap(input);
           for (auto [index, size] : llvm::reverse(
                    llvm::zip_equal(map.getResults(), op.getShape(input))))
             if (size != 1)
               return index.isFunctionOfDim(innerDims.back()) &&
                      !index.isFunctionOfDim(sharedDims.back()) &&
                      map.isFunctionOfDim(sharedDims.back());
           return false;
         });
}

void LinalgMapper::chooseSharing(bool maySplit) {
  int64_t numSteps = inner.getStaticCount().value_or(INT64_MAX);
  if (combiners.empty() || numSteps < kMinSteps)
    return;
  if (readsAlongReduction())
    numLanes = kThreadsInWarp;
  int64_t numOutputs = shared.getStaticCount().value_or(0);
  if (!maySplit || numOutputs == 0)
    return;
  numParts = std::min({numSteps / numLanes / kMinSteps,
                       kBusyThreads / numLanes / numOutputs, kMaxParts});
  if (numParts < kMinParts)
    numParts = 1;
}

void LinalgMapper::moveTo(ArrayRef<unsigned> dims, const Box &box,
                          Value number) {
  for (auto [dim, position] :
       llvm::zip_equal(dims, box.getPoint(builder, number)))
    point[dim] = position;
}

SmallVector<Value> LinalgMapper::getIndices(OpOperand &operand) {
  return llvm::map_to_vector(
      op.getMatchingIndexingMap(&operand).getResults(), [&](AffineExpr expr) {
        return affine::expandAffineExpr(builder, op.getLoc(), expr, point, {});
      });
}

Value LinalgMapper::getStart(size_t output) {
  OpOperand &operand = *op.getDpsInitOperand(output);
  return starts[output] ? starts[output]
                        : memref::LoadOp::create(builder, operand.get(),
                                                 getIndices(operand));
}

/// Returns what the op's body yields at the current point.
SmallVector<Value> LinalgMapper::buildBody(ValueRange totals) {
  IRMapping mapping;
  mapping.map(op.getRegionOutputArgs(), totals);
  for (OpOperand *input : op.getDpsInputOperands())
    mapping.map(op.getMatchingBlockArgument(input),
                op.isScalar(input)
                    ? input->get()
                    : memref::LoadOp::create(builder, input->get(),
                                             getIndices(*input)));
  for (Operation &nested : op.getBlock()->without_terminator())
    builder.clone(nested, mapping);
  op.getBlock()->walk([&](linalg::IndexOp index) {
    if (index->getParentOfType<LinalgOp>() != op)
      return;
    auto copy = mapping.lookup(index.getResult());
    copy.replaceAllUsesWith(point[index.getDim()]);
    copy.getDefiningOp()->erase();
    mapping.map(index.getResult(), point[index.getDim()]);
  });
  return llvm::map_to_vector(
      op.getBlock()->back().getOperands(),
      [&](Value value) { return mapping.lookupOrDefault(value); });
}

Value LinalgMapper::combine(size_t output, Value lhs, Value rhs) {
  Operation *copy = builder.clone(*combiners[output]);
  copy->setOperands({lhs, rhs});
  return copy->getResult(0);
}

/// Returns the `value` of the lane whose number differs in the bit `distance`.
static Value shuffle(ImplicitLocOpBuilder &builder, Value value, int distance) {
  Type type = value.getType(), i32 = builder.getI32Type();
  auto recurse = [&](Value other) { return shuffle(builder, other, distance); };
  if (type.isInteger(32))
    return gpu::ShuffleOp::create(builder, value, distance, kThreadsInWarp,
                                  gpu::ShuffleMode::XOR)
        .getShuffleResult();
  if (type.isIndex())
    return arith::IndexCastOp::create(
        builder, type,
        recurse(
            arith::IndexCastOp::create(builder, builder.getI64Type(), value)));
  unsigned width = type.getIntOrFloatBitWidth();
  if (!type.isInteger())
    return arith::BitcastOp::create(
        builder, type,
        recurse(arith::BitcastOp::create(builder, builder.getIntegerType(width),
                                         value)));
  if (width < 32)
    return arith::TruncIOp::create(
        builder, type, recurse(arith::ExtUIOp::create(builder, i32, value)));
  auto shuffleLowWord = [&](Value whole) {
    return arith::ExtUIOp::create(
        builder, type, recurse(arith::TruncIOp::create(builder, i32, whole)));
  };
  Value shift = arith::ConstantIntOp::create(builder, type, 32);
  Value low = shuffleLowWord(value);
  Value high = shuffleLowWord(arith::ShRUIOp::create(builder, value, shift));
  return arith::OrIOp::create(builder, low,
                              arith::ShLIOp::create(builder, high, shift));
}

void LinalgMapper::storeTotals(ValueRange totals, Value part) {
  SmallVector<Value> place = {part};
  for (unsigned dim : sharedDims)
    place.push_back(point[dim]);
  for (auto [output, operand, total] :
       llvm::enumerate(op.getDpsInitsMutable(), totals)) {
    if (numParts > 1)
      memref::StoreOp::create(builder, total, partTotals[output], place);
    else
      memref::StoreOp::create(
          builder,
          numLanes > 1 ? combine(output, getStart(output), total) : total,
          operand.get(), getIndices(operand));
  }
}

void LinalgMapper::buildThread(Value thread) {
  Value numOutputs = shared.count(builder), lanes = index(numLanes);
  Value lane = builder.createOrFold<arith::RemUIOp>(thread, lanes);
  Value item = builder.createOrFold<arith::DivUIOp>(thread, lanes);
  Value part = index(0);
  if (numParts > 1) {
    part = builder.createOrFold<arith::DivUIOp>(item, numOutputs);
    item = builder.createOrFold<arith::RemUIOp>(item, numOutputs);
  }
  moveTo(sharedDims, shared, item);

  auto getStarts = [&] {
    SmallVector<Value> totals;
    for (size_t output = 0; output < starts.size(); ++output)
      totals.push_back(
          numLanes * numParts == 1
              ? getStart(output)
              : arith::ConstantOp::create(
                    builder, *arith::getNeutralElement(combiners[output])));
    return totals;
  };
  Value first = builder.createOrFold<arith::AddIOp>(
      builder.createOrFold<arith::MulIOp>(part, lanes), lane);
  auto loop = scf::ForOp::create(
      builder, first, inner.count(builder), index(numLanes * numParts),
      accumulates ? getStarts() : SmallVector<Value>());
  builder.setInsertionPointToStart(loop.getBody());
  moveTo(innerDims, inner, loop.getInductionVar());
  if (!accumulates)
    return storeTotals(buildBody(getStarts()), part);
  scf::YieldOp::create(builder, buildBody(loop.getRegionIterArgs()));

  builder.setInsertionPointAfter(loop);
  point = llvm::map_to_vector(llvm::enumerate(point), [&](auto position) {
    return llvm::is_contained(innerDims, position.index()) ? index(0)
                                                           : position.value();
  });
  SmallVector<Value> totals = loop.getResults();
  for (int distance = 1; distance < numLanes; distance *= 2)
    for (auto [output, total] : llvm::enumerate(totals))
      total = combine(output, total, shuffle(builder, total, distance));
  if (numLanes > 1) {
    Value isFirst = arith::CmpIOp::create(builder, arith::CmpIPredicate::eq,
                                          lane, index(0));
    builder.setInsertionPointToStart(
        scf::IfOp::create(builder, isFirst, /*withElseRegion=*/false)
            .thenBlock());
  }
  storeTotals(totals, part);
}

void LinalgMapper::combineParts() {
  // The loops are the part, and then the shared ones.
  unsigned numLoops = 1 + sharedDims.size();
  SmallVector<AffineExpr> loops(op.getNumLoops(),
                                builder.getAffineConstantExpr(0));
  for (auto [position, dim] : llvm::enumerate(sharedDims))
    loops[dim] = builder.getAffineDimExpr(1 + position);
  SmallVector<AffineMap> maps(partTotals.size(),
                              builder.getMultiDimIdentityMap(numLoops));
  for (OpOperand &output : op.getDpsInitsMutable())
    maps.push_back(op.getMatchingIndexingMap(&output).replaceDimsAndSymbols(
        loops, {}, numLoops, 0));
  SmallVector<utils::IteratorType> kinds(numLoops,
                                         utils::IteratorType::parallel);
  kinds[0] = utils::IteratorType::reduction;

  auto sum = linalg::GenericOp::create(
      builder, partTotals, op.getDpsInits(), maps, kinds,
      [&](OpBuilder &, Location, ValueRange arguments) {
        SmallVector<Value> totals;
        for (size_t output = 0; output < starts.size(); ++output)
          totals.push_back(combine(output, arguments[starts.size() + output],
                                   arguments[output]));
        linalg::YieldOp::create(builder, totals);
      });
  LinalgMapper(sum, starts).run(/*maySplit=*/false);
  for (Value buffer : partTotals)
    memref::DeallocOp::create(builder, buffer);
}

void LinalgMapper::run(bool maySplit) {
  chooseSharing(maySplit);
  if (numParts > 1) {
    SmallVector<int64_t> shape = {numParts};
    for (Value size : shared.sizes)
      shape.push_back(*getConstantIntValue(size));
    for (Value total : op.getRegionOutputArgs())
      partTotals.push_back(memref::AllocOp::create(
          builder, MemRefType::get(shape, total.getType(), AffineMap(),
                                   getGlobalMemorySpace(op.getContext()))));
  }
  buildLaunch(builder,
              builder.createOrFold<arith::MulIOp>(shared.count(builder),
                                                  index(numLanes * numParts)),
              [&](Value thread) { buildThread(thread); });
  if (numParts > 1)
    combineParts();
  op.erase();
}

Value nvptx::getFilling(Operation *op) {
  auto fill = dyn_cast_or_null<linalg::GenericOp>(op);
  if (!fill || fill.getNumDpsInits() != 1 ||
      !llvm::hasSingleElement(*fill.getBody()) ||
      !fill.getIndexingMapsArray().back().isPermutation())
    return nullptr;
  Value value = fill.getBody()->back().getOperand(0);
  if (auto argument = dyn_cast<BlockArgument>(value);
      argument && argument.getOwner() == fill.getBody())
    value = fill->getOperand(argument.getArgNumber());
  return matchPattern(value, m_Constant()) ? value : nullptr;
}

/// If all that has happened to a reduction's output is a fill, removes that and
/// returns its constant. This saves a launch.
static Value takeFilling(LinalgOp op, OpOperand &output) {
  if (!output.get().getDefiningOp<memref::AllocOp>() ||
      !op.getMatchingIndexingMap(&output).isProjectedPermutation())
    return nullptr;
  Operation *fill = nullptr;
  for (OpOperand &use : output.get().getUses()) {
    Operation *user = op->getBlock()->findAncestorOpInBlock(*use.getOwner());
    if (&use == &output || (user && op->isBeforeInBlock(user)))
      continue;
    if (fill || user != use.getOwner() || !getFilling(user) ||
        !cast<LinalgOp>(user).isDpsInit(&use))
      return nullptr;
    fill = user;
  }
  Value filling = getFilling(fill);
  if (filling)
    fill->erase();
  return filling;
}

/// Slices at different offsets can share a kernel if that is an argument.
static void forgetOffset(OpOperand &operand) {
  auto type = dyn_cast<MemRefType>(operand.get().getType());
  auto layout = type ? dyn_cast<StridedLayoutAttr>(type.getLayout()) : nullptr;
  if (!layout || ShapedType::isDynamic(layout.getOffset()))
    return;
  type = MemRefType::Builder(type).setLayout(StridedLayoutAttr::get(
      type.getContext(), ShapedType::kDynamic, layout.getStrides()));
  ImplicitLocOpBuilder builder(operand.getOwner()->getLoc(),
                               operand.getOwner());
  operand.set(memref::CastOp::create(builder, type, operand.get()));
}

void nvptx::mapLinalg(LinalgOp op) {
  SmallVector<Value> starts(op.getNumDpsInits());
  if (llvm::all_equal(
          llvm::map_range(op.getDpsInitsMutable(), [&](OpOperand &output) {
            return op.getMatchingIndexingMap(&output);
          })))
    for (auto [start, output] :
         llvm::zip_equal(starts, op.getDpsInitsMutable()))
      start = takeFilling(op, output);
  llvm::for_each(op->getOpOperands(), forgetOffset);
  LinalgMapper(op, starts).run(/*maySplit=*/true);
}
