//===- Garbage.cpp - Makes undefined values visible -----------------------===//

#include "Bisect/Run/Garbage.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

#include <cmath>

using namespace llvm;
using namespace sonde::bisect;

namespace {
class GarbageInserter {
public:
  GarbageInserter(Function &function, Constant *source)
      : function(function), source(source), builder(function.getContext()) {}

  void visit(Instruction &op);

private:
  Value *getGarbage(Type *type);
  void fill(AllocaInst &slot);
  /// These add to `faults`.
  void checkWrapping(Instruction &op);
  void checkConversion(Instruction &op);
  void checkFastMath(Instruction &op);
  void checkIntegers(Instruction &op);

  Function &function;
  Constant *source;
  IRBuilder<> builder;
  DenseMap<Type *, Value *> known;
  /// The conditions under which the op at hand gives poison.
  SmallVector<Value *> faults;
};
} // namespace

static bool holdsNumbers(Type *type) {
  return (type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy()) &&
         !type->isScalableTy() &&
         type->getScalarSizeInBits() <= 8 * kGarbageBytes;
}

Value *GarbageInserter::getGarbage(Type *type) {
  Value *&value = known[type];
  if (value)
    return value;
  IRBuilder<> top(&function.getEntryBlock(), function.getEntryBlock().begin());
  unsigned bits = type->getScalarSizeInBits();
  value =
      top.CreateAlignedLoad(top.getIntNTy(alignTo(bits, 8)), source, Align(1));
  value = top.CreateBitCast(top.CreateTrunc(value, top.getIntNTy(bits)),
                            type->getScalarType());
  if (auto *vector = dyn_cast<VectorType>(type))
    value = top.CreateVectorSplat(vector->getElementCount(), value);
  return value;
}

void GarbageInserter::fill(AllocaInst &slot) {
  Value *count =
      builder.CreateZExtOrTrunc(slot.getArraySize(), builder.getInt64Ty());
  Value *bytes = builder.CreateTypeSize(
      builder.getInt64Ty(),
      function.getDataLayout().getTypeAllocSize(slot.getAllocatedType()));
  builder.CreateMemSet(&slot, getGarbage(builder.getInt8Ty()),
                       builder.CreateMul(count, bytes), slot.getAlign());
}

void GarbageInserter::checkWrapping(Instruction &op) {
  auto check = [&](Intrinsic::ID ifSigned, Intrinsic::ID ifUnsigned) {
    for (auto [isPromised, id] : {std::pair(op.hasNoSignedWrap(), ifSigned),
                                  {op.hasNoUnsignedWrap(), ifUnsigned}})
      if (isPromised)
        faults.push_back(builder.CreateExtractValue(
            builder.CreateBinaryIntrinsic(id, op.getOperand(0),
                                          op.getOperand(1)),
            1));
  };
  if (op.getOpcode() == Instruction::Add)
    check(Intrinsic::sadd_with_overflow, Intrinsic::uadd_with_overflow);
  else if (op.getOpcode() == Instruction::Sub)
    check(Intrinsic::ssub_with_overflow, Intrinsic::usub_with_overflow);
  else
    check(Intrinsic::smul_with_overflow, Intrinsic::umul_with_overflow);
}

void GarbageInserter::checkConversion(Instruction &op) {
  Value *real = op.getOperand(0);
  Type *wide = real->getType()->getWithNewType(builder.getDoubleTy());
  Value *whole = builder.CreateUnaryIntrinsic(Intrinsic::trunc,
                                              builder.CreateFPCast(real, wide));
  bool isSigned = isa<FPToSIInst>(op);
  double end = std::ldexp(1, op.getType()->getScalarSizeInBits() - isSigned);
  faults.push_back(builder.CreateFCmpUGE(whole, ConstantFP::get(wide, end)));
  faults.push_back(
      builder.CreateFCmpOLT(whole, ConstantFP::get(wide, isSigned ? -end : 0)));
}

void GarbageInserter::checkFastMath(Instruction &op) {
  SmallVector<Value *> values = {&op};
  if (!isa<SelectInst, PHINode>(op))
    append_range(values, op.operand_values());
  for (Value *value : values) {
    if (!value->getType()->isFPOrFPVectorTy())
      continue;
    if (op.hasNoNaNs())
      faults.push_back(builder.CreateFCmpUNO(value, value));
    if (op.hasNoInfs())
      faults.push_back(builder.CreateFCmpOEQ(
          builder.CreateUnaryIntrinsic(Intrinsic::fabs, value),
          ConstantFP::getInfinity(value->getType())));
  }
}

void GarbageInserter::checkIntegers(Instruction &op) {
  Value *first = op.getOperand(0);
  Type *type = first->getType();
  auto mustRestore = [&](bool isPromised, auto undo) {
    if (isPromised)
      faults.push_back(builder.CreateICmpNE(undo(), first));
  };
  if (isa<TruncInst>(op)) {
    mustRestore(op.hasNoSignedWrap(),
                [&] { return builder.CreateSExt(&op, type); });
    mustRestore(op.hasNoUnsignedWrap(),
                [&] { return builder.CreateZExt(&op, type); });
    return;
  }
  Value *second = op.getOperand(1);
  if (op.isShift())
    faults.push_back(builder.CreateICmpUGT(
        second, ConstantInt::get(type, type->getScalarSizeInBits() - 1)));
  if (op.getOpcode() == Instruction::Shl) {
    mustRestore(op.hasNoSignedWrap(),
                [&] { return builder.CreateAShr(&op, second); });
    mustRestore(op.hasNoUnsignedWrap(),
                [&] { return builder.CreateLShr(&op, second); });
  } else if (isa<PossiblyExactOperator>(op)) {
    mustRestore(op.isExact(), [&] {
      return op.isShift() ? builder.CreateShl(&op, second)
                          : builder.CreateMul(&op, second);
    });
  } else if (isa<OverflowingBinaryOperator>(op)) {
    checkWrapping(op);
  }
}

void GarbageInserter::visit(Instruction &op) {
  for (Use &operand : op.operands())
    if (isa<UndefValue>(operand) && holdsNumbers(operand->getType()))
      operand.set(getGarbage(operand->getType()));
  if (op.isTerminator() || isa<PHINode>(op))
    return;
  builder.SetInsertPoint(op.getNextNode());
  if (auto *slot = dyn_cast<AllocaInst>(&op))
    return fill(*slot);
  if (!holdsNumbers(op.getType()))
    return;

  SmallVector<Use *> uses(make_pointer_range(op.uses()));
  faults.clear();
  if (isa<FPToSIInst, FPToUIInst>(op))
    checkConversion(op);
  else if (isa<FPMathOperator>(op))
    checkFastMath(op);
  else if (isa<BinaryOperator, TruncInst>(op))
    checkIntegers(op);
  op.dropPoisonGeneratingFlags();

  Value *result = &op;
  for (Value *fault : faults) {
    if (fault->getType()->isVectorTy() &&
        fault->getType() != op.getType()->getWithNewType(builder.getInt1Ty()))
      fault = builder.CreateOrReduce(fault);
    if (auto *never = dyn_cast<Constant>(fault);
        !never || !never->isNullValue())
      result = builder.CreateSelect(fault, getGarbage(op.getType()), result);
  }
  for (Use *use : uses)
    use->set(result);
}

void sonde::bisect::replaceUndefinedWithGarbage(Module &module) {
  Constant *source = module.getOrInsertGlobal(
      kGarbageSymbol, Type::getInt8Ty(module.getContext()));
  for (Function &function : module) {
    SmallVector<Instruction *> ops(make_pointer_range(instructions(function)));
    GarbageInserter inserter(function, source);
    for (Instruction *op : ops)
      inserter.visit(*op);
  }
}
